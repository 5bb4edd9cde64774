// Who is here, who is awaited, and where his corpses lie.

import { centreOf, lookAt } from "../board/camera.js";
import { button, byId, make } from "../dom.js";
import { changed, scene, watchers } from "../scene.js";
import { count, titleOf } from "../words.js";
import { openAtlas } from "./atlas.js";
import { countdown, filler } from "./countdown.js";
import { ownCorpses } from "./ways.js";

/** @param {Corpse} corpse */
function corpseButton(corpse) {
  const isHere = corpse.exits_away === 0;
  const show = () => {
    if (!isHere) return void openAtlas(corpse.place);
    lookAt(centreOf(corpse.cell));
    changed();
  };
  const where = make("span.grow", isHere ? "Your corpse is here" : `Corpse in ${titleOf(corpse.place)}`);
  const title = isHere ? "Look at it" : "Show it on the map of the world";
  return button([make("span.skull"), where, countdown(corpse)], show, { kind: "own-corpse", title });
}

/**
 * @param {Companion[]} company
 * @param {boolean} isPlanning
 */
function headline(company, isPlanning) {
  const awaited = company.filter((member) => member.awaited);
  const here = company.length === 1 ? "Only you are here" : `${count(company.length, "player")} here`;
  if (!isPlanning || awaited.length === 0 || company.length === 1) return [here];
  const whom = awaited.length > 1 ? String(awaited.length) : awaited[0]?.own ? "you" : awaited[0]?.name;
  return [here, make("span.awaiting", `Waiting for ${whom}`)];
}

/**
 * @param {Companion} member
 * @param {boolean} isPlanning
 */
function memberRow({ name, awaited, own }, isPlanning) {
  const status = isPlanning && make(awaited ? "small.awaited" : "small.done", awaited ? "planning" : "done");
  return make("li.row", make(own ? "span.grow.own" : "span.grow", name, own && make("small", " (you)")), status);
}

export function setUpPanel() {
  const [panel, corpses, title, list] = [byId("world-panel"), make("div"), make("h2"), make("ul.company")];
  const [fillCorpses, fillTitle, fillList] = [filler(corpses), filler(title), filler(list)];
  [list.tabIndex, list.ariaLabel] = [0, "Players here"];
  watchers.push(() => {
    // A name that goes from the list would give the end of the film away.
    if (scene.showing) return;
    const [battle, company, lying] = [scene.state?.battle, scene.state?.company ?? [], ownCorpses()];
    if (!battle?.location || company.length + lying.length === 0) return panel.replaceChildren();
    if (!list.isConnected) panel.replaceChildren(corpses, title, list);
    const isPlanning = battle.phase === "planning" && company.some(({ awaited }) => awaited);
    [title.hidden, list.hidden] = [company.length === 0, company.length < 2];
    fillCorpses([battle.place, lying.map(({ pile, exits_away }) => [pile, exits_away])], () => lying.map(corpseButton));
    fillTitle([company, isPlanning], () => headline(company, isPlanning));
    fillList([company, isPlanning], () => {
      const awaitedFirst = company.toSorted(
        (one, other) => Number(other.awaited) - Number(one.awaited) || one.name.localeCompare(other.name),
      );
      return awaitedFirst.map((member) => memberRow(member, isPlanning));
    });
  });
}

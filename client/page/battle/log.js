// The combat log. A click on a line leads to its moment.

import { command, isHosted } from "../api.js";
import { centreOf } from "../board/camera.js";
import { figuresAt } from "../board/film.js";
import { button, byId, make } from "../dom.js";
import { changed, listeners, scene, watchers } from "../scene.js";
import { toast } from "../toast.js";
import { roundName } from "../words.js";
import { bringIntoView } from "./actions.js";
import { backlog, showsEveryRound } from "./backlog.js";
import { playback, seek, watchAgain } from "./playback.js";
import { openRound, viewShown } from "./replay.js";
import { placeShown } from "./state.js";
import { linesSoFar } from "./transport.js";

/** A moment is played from a little before it to a little after. */
const [LEAD_IN_MS, LEAD_OUT_MS] = [700, 350];

/** More than the game keeps. */
const MOST_LINES = 5000;

/** @type {LogLine[]} */
let kept = [];
/** Whose log `kept` is, and whether it has gained lines since. */
let [source, isStale] = ["", false];
/** The lines in the list, as text. @type {string[]} */
let listed = [];

/** @param {LogLine} line */
async function goTo({ round, ms, soldier }) {
  const isUnseen = scene.showing && playback.first && playback.seen < playback.length;
  if (isUnseen && scene.showing?.round !== round) return toast("Watch or skip this round first.");
  if (round && scene.showing?.round !== round) await (scene.state?.replay ? openRound : watchAgain)(round);
  const isShown = scene.showing && scene.showing.round === round;
  const figures = isShown && scene.showing ? figuresAt(scene.showing.film, ms) : scene.figures;
  const figure = figures.find(({ id }) => id === soldier);
  if (isShown) {
    seek(ms - LEAD_IN_MS);
    Object.assign(playback, { playing: true, until: ms + LEAD_OUT_MS });
  }
  scene.drawer = "";
  changed();
  if (figure) bringIntoView(centreOf(figure.cell));
}

/** During a film that he has not seen, its lines come as they happen, and later ones wait. */
function linesToShow() {
  const round = scene.showing?.round;
  if (!scene.showing || !playback.first) return kept;
  const unseen = [round, ...backlog.map((later) => later.round)];
  const start = kept.findIndex((line) => unseen.includes(line.round));
  return [...(start < 0 ? kept : kept.slice(0, start)), ...linesSoFar()];
}

export function showLog() {
  const [lines, list] = [linesToShow(), byId("log")];
  if (lines.length === listed.length && JSON.stringify(lines.at(-1)) === listed.at(-1)) return;
  const keys = lines.map((line) => JSON.stringify(line));
  const differing = listed.findIndex((key, index) => key !== keys[index]);
  const same = differing < 0 ? listed.length : differing;
  const follows = list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  for (const item of [...list.children].slice(same)) item.remove();
  for (const [offset, line] of lines.slice(same).entries()) {
    const opens = line.round !== lines[same + offset - 1]?.round;
    const heading = opens && make("h2", line.round === null ? "On the road" : roundName(line.round));
    const entry = button(line.text, () => goTo(line), { title: "Go to this moment" });
    list.append(make(`li.${line.kind}.${line.side}`, heading, entry));
  }
  listed = keys;
  if (follows && !scene.state?.replay) list.scrollTop = list.scrollHeight;
}

async function refreshLog() {
  const wanted = `${placeShown()} ${viewShown()}`;
  if (wanted !== source) [kept, isStale, source] = [[], !!placeShown(), wanted];
  showLog();
  if (!isStale || (scene.showing && !scene.state?.replay && !showsEveryRound(scene.state?.battle))) return;
  isStale = false;
  const reply = await command("log", scene.state?.replay ? { team: viewShown() } : {}).catch(() => null);
  if (reply && wanted === source) kept = reply.lines;
  showLog();
}

export function setUpLog() {
  listeners.push(({ event, film }) => {
    if (scene.state?.replay) return;
    kept.push(...(film?.log ?? []));
    // The game's own log is the one that counts, but a crowd adds to it too often to fetch it each time.
    // A gateway's events are never lost, nor overtaken by a reply.
    isStale ||= event === "scene" || (event.startsWith("round_") && !isHosted) || kept.length > MOST_LINES;
    // The rounds of a match by mail that he has seen come just before these, with no event of their own.
    isStale ||= ["phase", "ended"].includes(event) && !!scene.state?.battle?.by_mail;
  });
  watchers.push(() => void refreshLog());
}

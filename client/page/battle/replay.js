// The replay viewer: one round after the other, in truth or as a side saw it.

import { command } from "../api.js";
import { frame } from "../board/camera.js";
import { button, byId, fill, make, offer } from "../dom.js";
import { changed, scene, watchers } from "../scene.js";
import { toast } from "../toast.js";
import { problemOf, titleOf } from "../words.js";
import { act } from "./actions.js";
import { playback, playFilm, seek } from "./playback.js";

const [roundField, msField] = [byId("round", HTMLInputElement), byId("ms", HTMLInputElement)];
const view = byId("view", HTMLSelectElement);
/** The round that was last asked for, or 0 while no replay is open. */
let wanted = 0;

/** The team whose view it is, or null for the truth. */
export const viewShown = () => (scene.state?.replay && view.value) || null;

/** @param {number} number */
export async function openRound(number) {
  const rounds = scene.state?.replay?.rounds ?? 1;
  const [round, team] = [Math.min(Math.max(Math.round(number) || 1, 1), rounds), viewShown()];
  wanted = round;
  try {
    const { map, piles, film } = await command("film", { round, team });
    if (round !== wanted || team !== viewShown()) return;
    const isFirst = !scene.map;
    // An unchanged map keeps the pictures that were made of it.
    if (JSON.stringify(map) !== JSON.stringify(scene.map)) scene.map = map;
    [scene.fogless, scene.goals] = [!team, film.goals];
    playFilm({ ...film, piles }, { round, next: () => void (round < rounds && openRound(round + 1)) });
    if (isFirst) frame(undefined);
  } catch (error) {
    toast(problemOf(error));
  }
}

/**
 * @param {number} round
 * @param {number} ms
 */
async function pauseAt(round, ms) {
  await openRound(round);
  seek(ms);
}

/** @param {Replay} replay */
function verdictOf({ ending, teams }) {
  const winner = teams.find(({ team }) => team === ending.winner)?.name;
  return `${winner ? `${winner} won` : "Nobody won"}: ${ending.text}`;
}

export function showPosition() {
  const [replay, round] = [scene.state?.replay, scene.showing?.round];
  if (!replay || !round) return;
  const isOver = round === replay.rounds && playback.ms >= playback.length;
  byId("title").textContent = `Round ${round} of ${replay.rounds}`;
  byId("subtitle").textContent = isOver ? verdictOf(replay) : `Replay · ${titleOf(replay.place)}`;
  if (document.activeElement !== roundField) roundField.valueAsNumber = round;
  if (document.activeElement !== msField) msField.valueAsNumber = Math.floor(playback.ms);
}

function showViewer() {
  const replay = scene.state?.replay;
  if (!replay) return void (wanted = 0);
  const step = (/** @type {number} */ by, /** @type {string} */ label, /** @type {string} */ title) => {
    const disabled = wanted + by < 1 || wanted + by > replay.rounds;
    return button(label, () => openRound(wanted + by), { title, disabled, repeats: true });
  };
  fill("viewer-buttons", step(-1, "‹ Earlier", "The round before"), step(1, "Later ›", "The next round"));
  // A file that was opened by itself has no game behind it.
  fill("turn-buttons", !!scene.state?.connection && button("Close", () => act("close_replay"), { kind: "primary" }));
  fill("players", make("h2", "Players"), ...replay.teams.map(({ name }) => make("p.grow", name)));
  if (wanted > 0) return;
  const sides = replay.sides.map(({ team, name }) => /** @type {[string, string]} */ ([team, `As ${name} saw it`]));
  offer(view, [["", "The full truth"], ...sides]);
  [view.value, playback.speed] = ["", 1];
  if (replay.no_sides) toast(`Only the truth can be shown: ${replay.no_sides}.`);
  void openRound(1);
}

export function setUpReplay() {
  watchers.push(showViewer);
  roundField.onchange = () => pauseAt(roundField.valueAsNumber, 0);
  msField.onchange = () => seek(msField.valueAsNumber);
  view.onchange = () => {
    view.blur();
    void pauseAt(wanted, playback.ms).then(changed);
  };
}

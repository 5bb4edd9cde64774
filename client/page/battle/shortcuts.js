// The keys for orders and films.

import { pan } from "../board/camera.js";
import { keys } from "../keys.js";
import { scene } from "../scene.js";
import { choose, give, selectAll, toggleReady, turnTo, undo, watch } from "./actions.js";
import { startTyping } from "./chat.js";
import { closeFilm, playback, seek, togglePause, watchAgain } from "./playback.js";
import { closePreview, togglePreview } from "./preview.js";

const [PAN_PIXELS, STEP_MS] = [60, 50];
/** Any other key acts once, however long it is held. */
const REPEATING = /^(arrow|backspace|[,.])/;

function escape() {
  if (scene.showing) return closeFilm();
  closePreview();
  choose({ tool: "move", inspected: "" });
}

function watchLastRound() {
  const round = scene.state?.battle?.last_film;
  if (round && !scene.showing) void watchAgain(round);
}

/** @type {Record<string, (event: KeyboardEvent) => unknown>} */
const KEYS = {
  arrowleft: () => pan(PAN_PIXELS, 0),
  arrowright: () => pan(-PAN_PIXELS, 0),
  arrowup: () => pan(0, PAN_PIXELS),
  arrowdown: () => pan(0, -PAN_PIXELS),
  backspace: undo,
  " ": () => playback.hasJustEnded || (scene.showing ? togglePause() : toggleReady()),
  ",": () => scene.showing && seek(playback.ms - STEP_MS),
  ".": () => scene.showing && seek(playback.ms + STEP_MS),
  enter: startTyping,
  escape,
  a: selectAll,
  b: watchLastRound,
  v: togglePreview,
  m: () => choose({ tool: "move" }),
  f: () => choose({ tool: "shoot" }),
  t: () => choose({ tool: "turn" }),
  g: () => choose({ tool: "interact" }),
  s: () => give({ order: "pose", posture: "stand" }),
  c: () => give({ order: "pose", posture: "crouch" }),
  p: () => give({ order: "pose", posture: "prone" }),
  r: () => give({ order: "reload" }),
  x: () => give({ order: "switch" }),
  w: watch,
};

export function bindKeys() {
  for (const [key, action] of Object.entries(KEYS))
    keys.set(key, (event) => (event.repeat && !REPEATING.test(key) ? undefined : action(event)));
  for (let number = 1; number <= 10; number += 1) {
    const soldier = () => scene.figures.find((each) => each.side === "own" && each.number === number);
    keys.set(String(number % 10), ({ shiftKey }) => turnTo(soldier(), shiftKey));
  }
}

// Plays a round's film: as it comes, again on request, or from a replay.

import { command } from "../api.js";
import { lengthOf } from "../board/film.js";
import { playSounds } from "../board/sound.js";
import { changed, listeners, scene, watchers } from "../scene.js";
import { toast } from "../toast.js";
import { problemOf } from "../words.js";
import { refreshState } from "./state.js";

/** A longer round is first shown faster, so that it takes little of the time for planning. */
const LONGEST_SHOW_MS = 6000;
const SHORTEST_FILM_MS = 600;
const SETTLE_MS = 500;
/** A page that was hidden goes on where it was. */
const LONGEST_FRAME_MS = 250;

export const playback = {
  ms: 0,
  length: 0,
  playing: false,
  speed: 1,
  /** He has not seen it before, so nothing may tell what is to come. */
  first: false,
  /** The furthest that he has seen. */
  seen: 0,
  /** He has used the controls, so it waits at its end. */
  held: false,
  /** A press that was meant to pause or skip it must not say Ready. */
  hasJustEnded: false,
  /** Where it pauses by itself. */
  until: Infinity,
  /** What follows the end, if not planning. @type {(() => void) | null} */
  next: null,
};

/** The place's own map, while a film is shown on another. @type {GameMap | null} */
let mapBefore = null;

/** Whether the film is of another place than the one where he is. */
export const isElsewhere = () => !!mapBefore;

/**
 * @param {Film} film
 * @param {{ round?: number, first?: boolean, map?: GameMap, next?: () => void }} [options]
 */
export function playFilm(film, { round, first = false, map, next } = {}) {
  if (map) [mapBefore, scene.map, scene.fogless] = [mapBefore ?? scene.map, map, true];
  const length = Math.max(lengthOf(film), SHORTEST_FILM_MS);
  Object.assign(playback, { ms: 0, seen: 0, length, playing: true, first, held: false, until: Infinity });
  [playback.next, scene.showing, scene.previewMs] = [next ?? null, { film, round: round ?? null }, null];
  if (!scene.state?.replay) playback.speed = 1;
  changed();
}

export function closeFilm() {
  if (!scene.showing || scene.state?.replay) return;
  if (mapBefore) [scene.map, scene.fogless, mapBefore] = [mapBefore, false, null];
  scene.showing = null;
  void refreshState();
}

/** @param {number} ms */
export function seek(ms) {
  const to = Math.min(Math.max(ms || 0, 0), playback.length);
  Object.assign(playback, { ms: to, seen: Math.max(playback.seen, to), playing: false, held: true, until: Infinity });
  changed();
}

export function togglePause() {
  const { ms, length, playing } = playback;
  Object.assign(playback, { ms: !playing && ms >= length ? 0 : ms, playing: !playing, held: true, until: Infinity });
  changed();
}

/** @param {number} speed */
export function setSpeed(speed) {
  playback.speed = speed;
  changed();
}

/** @param {number} round */
export async function watchAgain(round) {
  try {
    playFilm((await command("recall", { round })).film, { round });
  } catch (error) {
    toast(problemOf(error));
  }
}

function settle() {
  playback.hasJustEnded = false;
  changed();
}

/** @param {number} elapsed */
export function advanceFilm(elapsed) {
  if (!scene.showing || !playback.playing) return;
  const { ms, length, speed, first, held, until, next } = playback;
  const haste = first && !held ? Math.max(1, length / LONGEST_SHOW_MS) : 1;
  const end = Math.min(length, until);
  playback.ms = Math.min(ms + Math.min(elapsed, LONGEST_FRAME_MS) * speed * haste, end);
  [playback.seen, scene.dirty] = [Math.max(playback.seen, playback.ms), true];
  playSounds(scene.showing.film, ms, playback.ms);
  if (playback.ms < end) return;
  playback.playing = false;
  if (next && end === length) next();
  else if (!held) {
    playback.hasJustEnded = true;
    setTimeout(settle, SETTLE_MS);
    closeFilm();
  }
  changed();
}

export function setUpPlayback() {
  // Leaving a place ends its film without closing it.
  watchers.push(() => scene.showing || (mapBefore = null));
  listeners.push(({ event, film, round }) => {
    const isRound = event === "round_played" || event === "round_missed";
    // A deployment has nothing to show.
    if (isRound && round !== 0 && film && scene.map && !scene.state?.replay) playFilm(film, { round, first: true });
  });
}

// Plays a round's film: as it comes, again on request, or from a replay.

import { command } from "../api.js";
import { lengthOf } from "../board/film.js";
import { playSounds } from "../board/sound.js";
import { changed, listeners, scene, watchers } from "../scene.js";
import { toast } from "../toast.js";
import { problemOf } from "../words.js";
import { backlog, dropBacklog, showsEveryRound } from "./backlog.js";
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
  /** It was played while he was away. */
  missed: false,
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
 * @param {{ round?: number, first?: boolean, missed?: boolean, map?: GameMap, next?: () => void }} [options]
 */
export function playFilm(film, { round, first = false, missed = false, map, next } = {}) {
  if (map) [mapBefore, scene.map, scene.fogless] = [mapBefore ?? scene.map, map, true];
  const length = Math.max(lengthOf(film), SHORTEST_FILM_MS);
  Object.assign(playback, { ms: 0, seen: 0, length, playing: true, first, missed, held: false, until: Infinity });
  [playback.next, scene.showing, scene.previewMs] = [next ?? null, { film, round: round ?? null }, null];
  if (!scene.state?.replay) playback.speed = 1;
  changed();
}

function playNextRound() {
  const next = backlog.shift();
  if (next) playFilm(next.film, { ...next, first: true });
}

export function closeAllFilms() {
  dropBacklog();
  closeFilm();
}

export function closeFilm() {
  if (!scene.showing || scene.state?.replay) return;
  if (backlog.length > 0) return playNextRound();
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

function startBacklog() {
  const battle = scene.state?.battle;
  if (!battle || backlog.length === 0) return;
  if (!showsEveryRound(battle)) dropBacklog();
  else if (!scene.showing || !playback.first) playNextRound();
}

export function setUpPlayback() {
  // Leaving a place ends its film without closing it.
  watchers.push(() => scene.showing || (mapBefore = null));
  watchers.push(startBacklog);
  listeners.push(({ event, film, round }) => {
    const [missed, battle] = [event === "round_missed", scene.state?.battle];
    // What waits then is from a battle that he has left.
    if (event === "joined" && !battle) dropBacklog();
    // A deployment has nothing to show.
    if ((event !== "round_played" && !missed) || !round || !film || scene.state?.replay) return;
    if (battle && !showsEveryRound(battle)) return playFilm(film, { round, first: true });
    // It may have come before its battle is on the screen.
    backlog.push({ film, round, missed });
    startBacklog();
  });
}

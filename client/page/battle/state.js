// Takes each new state of the game onto the screen.

import { command } from "../api.js";
import { camera, centreOf, frame } from "../board/camera.js";
import { byId } from "../dom.js";
import { changed, isDeploying, isFoe, leader, leadersQueue, listeners, mayOrder, scene } from "../scene.js";
import { dropBacklog } from "./backlog.js";

/** What he chose for one battle, and would not expect in the next. */
const FRESH_CHOICES = {
  tool: "move",
  run: false,
  long: false,
  engage: false,
  adding: false,
  inspected: "",
  drawer: "",
};
/** A film's event is lost only to a page that has fallen far behind. */
const FILM_WAIT_MS = 1000;

/** The place on the screen, whether it is in battle, and the obstacles that its map has. */
let shown = { place: "", fights: false, obstacles: 0 };
/** States can overtake each other while one waits for its map. */
let latest = 0;
let visits = 0;
/** The round whose film is about to come, and until when it is waited for. */
let awaited = { round: 0, until: 0 };
/** Whether the events have told of a battle that is not yet on the screen. */
let hasJoined = false;
listeners.push(({ event }) => (hasJoined ||= event === "joined"));

/** Names this visit to a place or a replay. It is empty while none is shown. */
export const placeShown = () => shown.place && `${shown.place} ${visits}`;

/**
 * A reply can overtake the event that brings a round's film, and would give away its end.
 * @param {Battle} battle
 */
function isAheadOfFilm({ last_film: round, round: next, by_mail }) {
  if (!round || scene.showing || round === scene.state?.battle?.last_film) return false;
  // A match by mail also brings the films that he has seen, and those have no event.
  if (by_mail && next === scene.state?.battle?.round) return false;
  if (round !== awaited.round) {
    awaited = { round, until: performance.now() + FILM_WAIT_MS };
    setTimeout(refreshState, 2 * FILM_WAIT_MS);
  }
  return performance.now() < awaited.until;
}

/** @param {State} state */
export async function showState(state) {
  const [battle, turn] = [state.replay ? null : state.battle, (latest += 1)];
  const place = state.replay ? "replay" : (battle?.id ?? "");
  const next = { place, fights: battle?.phase !== "travelling", obstacles: battle?.obstacles_found ?? 0 };
  const arrived = place !== shown.place;
  // A match by mail can open with rounds that he has missed.
  const mayBeEarly = !arrived || (battle?.by_mail && !hasJoined && !!scene.state);
  if (mayBeEarly && battle && isAheadOfFilm(battle)) return;
  // He has died or left in the round that is playing, and sees it to its end first.
  if (arrived && battle && scene.showing && scene.state?.battle && !scene.state.replay)
    return void (scene.fogless = true);
  const map = battle && (arrived || next.obstacles !== shown.obstacles) ? await command("map") : scene.map;
  if (turn !== latest) return;
  if (arrived || next.fights !== shown.fights) Object.assign(scene, FRESH_CHOICES);
  awaited.round = 0;
  if (battle) hasJoined = false;
  if (arrived) visits += 1;
  if (arrived && shown.place) dropBacklog();
  const fogless = battle?.vantage?.team === null;
  if (arrived) Object.assign(scene, { showing: null, visible: new Set(), figures: [], piles: [], goals: [], fogless });
  [scene.map, scene.state, scene.stateAt, shown] = [arrived && !battle ? null : map, state, performance.now(), next];
  if (!scene.showing) selectTheLiving(battle);
  if (arrived && battle) {
    changed();
    camera.room = byId("room").getBoundingClientRect();
    frame(battle.vantage ? undefined : centreOf(leader()?.cell ?? [0, 0]));
  }
  await refreshChances();
}

/** @param {Battle | null} battle */
function selectTheLiving(battle) {
  const squad = battle?.plan.map(({ soldier }) => soldier) ?? [];
  scene.selected = scene.selected.filter((id) => squad.includes(id));
  if (scene.selected.length === 0) scene.selected = squad.slice(0, 1);
}

/** Shows what is true now, as after a film. */
export const refreshState = () => command("state").then(showState, changed);

export async function refreshChances() {
  const modes = leadersQueue()?.weapon?.modes.map(({ mode }) => mode) ?? [];
  if (!modes.includes(scene.fireMode)) scene.fireMode = modes.includes("single") ? "single" : (modes[0] ?? "single");
  changed();
  const mayAim = mayOrder() && !isDeploying() && !scene.map?.city && scene.tool !== "throw";
  const wanted = mayAim && (scene.tool === "shoot" || scene.state?.battle?.soldiers.some(isFoe));
  const fields = { soldier: scene.selected[0], mode: scene.fireMode, cells: scene.tool === "shoot" };
  const asked = wanted && command("chances", fields).catch(() => null);
  [scene.chances, scene.dirty] = [(await asked) || null, true];
}

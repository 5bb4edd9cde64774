// The player's words for what the interface names.

import { capital, number } from "./dom.js";
import { scene } from "./scene.js";

/** @param {string} name such as `old-town` */
export const titleOf = (name) => capital(name.replaceAll(/[-_]/g, " "));

/** @param {string | null | undefined} kind */
export const itemName = (kind) => (kind ? (scene.map?.items[kind]?.title ?? titleOf(kind)) : "Unknown item");

export const countsPoints = () => !!scene.state?.battle?.limits.points;

/** @param {Posture} posture */
export const postureName = (posture) => (posture === "crouch" && countsPoints() ? "sit" : posture);

/** @param {number} ms */
export const seconds = (ms) => `${(ms / 1000).toFixed(2)} s`;

/** @param {{ ms: number, points: number }} cost */
export const price = ({ ms, points }) => (countsPoints() ? `${points} AP` : seconds(ms));

/**
 * @param {number} amount
 * @param {string} thing
 */
export const count = (amount, thing) => `${number(amount)} ${thing}${amount === 1 ? "" : "s"}`;

/** @param {number} ms in its two largest units, down to minutes */
export function duration(ms) {
  const minutes = Math.floor(ms / 60_000);
  const [days, hours] = [Math.floor(minutes / 1440), Math.floor(minutes / 60) % 24];
  if (days > 0) return hours > 0 ? `${count(days, "day")} ${hours} h` : count(days, "day");
  if (hours > 0) return minutes % 60 > 0 ? `${hours} h ${minutes % 60} min` : `${hours} h`;
  return minutes > 0 ? `${minutes} min` : "under a minute";
}

/** @param {number} rounds by which a spectator is behind */
export const lateness = (rounds) => (rounds > 0 ? `${count(rounds, "round")} late` : "live");

/** @param {number} ms as minutes and seconds, rounded up. From an hour on, seconds do not matter */
export function clock(ms) {
  const whole = Math.max(0, Math.ceil(ms / 1000));
  if (whole >= 3600) return duration(whole * 1000);
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** @type {Record<string, string>} */
const POINTS = { N: "north", E: "east", S: "south", W: "west" };

/** @param {Facing} facing */
export const directionName = (facing) => [...facing].map((point) => POINTS[point]).join("-");

/** The refusals whose own text is written for programmers. @type {Record<string, string>} */
const REFUSALS = {
  after_watch: "Nothing can follow a watch or an exit. Undo that first",
  second_long_route: "He can keep only one route. Turn Keep off, or undo the other",
  not_yours: "That soldier takes no more orders",
  not_planning: "Too late: the round is being played",
  wrong_round: "Too late: the round is being played",
  not_seated: "You are no longer in this battle",
  already_seated: "You are already in a battle or waiting for one",
  not_in_rules: "That cannot be done in this game",
  no_route: "He knows no way there",
  search_budget: "That way is too long to plan at once. Try a nearer goal",
  too_large: "That is too much for one plan",
  target_unseen: "That enemy is out of sight",
  in_battle: "A battle has begun",
  truce: "You dragged out your last battle, and may not start another yet",
  unknown_kind: "This server is too old for that",
  outside_zone: "Soldiers can start only inside the marked zone",
  unknown_battle: "That battle is over, or not open to you",
  too_many_matches: "You have as many matches by mail as you can. Finish or withdraw one first",
  no_spectators: "You may not watch that battle",
  no_leave: "That side does not let spectators see its view",
  own_battle: "You cannot watch a battle that you play in",
};

/** @param {unknown} error a refusal, with its code as the `cause` */
export function problemOf(error) {
  const { message, cause } = /** @type {Error} */ (error);
  return `${REFUSALS[String(cause)] ?? capital(message)}.`;
}

/** @param {number} round */
export const roundName = (round) => (round === 0 ? "Deployment" : `Round ${round}`);

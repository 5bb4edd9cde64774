// What the lobby's screens share.

import { byId, fill, make } from "../dom.js";
import { scene } from "../scene.js";
import { titleOf } from "../words.js";

const TEAMS = ["Alpha", "Bravo", "Charlie", "Delta", "Echo", "Foxtrot", "Golf", "Hotel"];

/** @type {Record<BattleResult, string>} */
export const RESULTS = { won: "Victory", lost: "Defeat", draw: "A draw", none: "Battle over" };

/**
 * @param {Mode | undefined} mode
 * @param {string | undefined} team
 */
export const sideOf = (mode, team) => mode?.sides.find((side) => side.team === team);

/**
 * @param {Mode | undefined} mode
 * @param {string} team
 */
export const sideName = (mode, team) => sideOf(mode, team)?.title ?? `Team ${TEAMS[Number(team) - 1] ?? "Zulu"}`;

/** @param {string | null} name */
export const modeCalled = (name) => scene.state?.modes.find((mode) => mode.name === name);

/** @param {string} name of a mode or a location */
export const placeTitle = (name) => modeCalled(name)?.title ?? titleOf(name);

/** @param {string[]} names */
export const listOf = (names) => new Intl.ListFormat("en").format(names);

/** @param {Seated[]} players */
export function opponentsOf(players) {
  const team = players.find(({ own }) => own)?.team;
  const others = players.filter((player) => player.team !== team);
  return listOf([...new Set(others.map(({ name, computer }) => (computer ? "the computer" : name)))]);
}

/** @param {number} seconds since 1970 */
export const dateOf = (seconds) =>
  new Date(seconds * 1000).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/**
 * @param {string} id
 * @param {string} selector
 * @param {...import("../dom.js").Child} children
 */
export function named(id, selector, ...children) {
  return Object.assign(make(selector, ...children), { id });
}

/**
 * Like `fill`, but a player who uses the keyboard keeps his place among the buttons.
 * @param {string} id
 * @param {...import("../dom.js").Child} children
 */
export function refill(id, ...children) {
  const buttons = () => [...byId(id).querySelectorAll("button")];
  const focused = buttons().findIndex((each) => each === document.activeElement);
  fill(id, ...children);
  buttons()[focused]?.focus();
}

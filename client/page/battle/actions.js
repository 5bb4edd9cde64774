// What the player can do, by mouse, key or button. Rust decides what comes of it.

import { command } from "../api.js";
import { lookAt, toScreen } from "../board/camera.js";
import { playCue } from "../board/sound.js";
import { ask, capital } from "../dom.js";
import { listeners, mayOrder, scene } from "../scene.js";
import { toast } from "../toast.js";
import { problemOf } from "../words.js";
import { refreshChances, refreshState, showState } from "./state.js";

/** A traveller does these one after the other. Any other order replaces what he is doing. */
const CHORES = ["stow", "loot", "open", "drop", "merge", "medicate", "reload", "switch"];
const RISKY = ["order", "interact", "suggest"];

/** After a miss he may shoot again at once, without being asked again. */
const AGREEMENT_MS = 10_000;

let agreed = { warning: "", until: 0 };
listeners.push(({ event }) => ["joined", "scene", "round_played"].includes(event) && (agreed.until = 0));

/**
 * Gives a command, and shows the state that it leads to, or why it was refused.
 * @param {string} name
 * @param {object} [fields]
 */
export async function act(name, fields) {
  try {
    await showState(await (RISKY.includes(name) ? askIfRisky(name, fields) : command(name, fields)));
  } catch (error) {
    toast(problemOf(error));
    playCue("refused");
    // A refused order may still have been given to some of a group.
    await refreshState();
  }
}

/**
 * @param {string} name
 * @param {object} [fields]
 */
async function askIfRisky(name, fields) {
  try {
    return await command(name, { ...fields, careful: true });
  } catch (error) {
    const { message, cause } = /** @type {Error} */ (error);
    if (cause !== "would_turn_red") throw error;
    const text = `${capital(message)}. Then anyone may attack you without turning RED himself.`;
    const hasAgreed = agreed.warning === message && performance.now() < agreed.until;
    if (!hasAgreed && !(await ask("Turn RED?", text, "Do it"))) return command("state");
    agreed = { warning: message, until: performance.now() + AGREEMENT_MS };
    return command(name, fields);
  }
}

/**
 * Changes the plan, if that can be done now.
 * @param {string} name
 * @param {object} [fields]
 */
export async function plan(name, fields) {
  if (!mayOrder()) return;
  playCue("order");
  await act(name, fields);
}

/** @param {Partial<typeof scene>} settings */
export function choose(settings) {
  // On a small screen, the open panel hides the field that he is about to point at.
  Object.assign(scene, settings, settings.tool && { drawer: "" });
  void refreshChances();
}

/**
 * @param {Order} order
 * @param {string[]} soldiers
 */
export const give = (order, soldiers = scene.selected) =>
  plan("order", { soldiers, order, queue: CHORES.includes(order.order) });

/** Only a watch in the rules' own mode can be kept over rounds. */
export const watch = () =>
  give(
    scene.state?.battle?.limits.watch_choice && !scene.long
      ? { order: "watch_in", mode: scene.fireMode }
      : { order: "watch", standing: scene.long },
  );

export const undo = () => plan("take_back", { soldiers: scene.selected });

export async function toggleReady() {
  const battle = scene.state?.battle;
  if (battle?.phase !== "planning" || !mayOrder()) return;
  playCue("ready");
  await act("ready", { ready: !battle.ready });
}

export const selectAll = () => choose({ selected: scene.state?.battle?.plan.map(({ soldier }) => soldier) ?? [] });

/**
 * @param {string} id
 * @param {boolean} adding
 */
export function select(id, adding) {
  const others = scene.selected.filter((other) => other !== id);
  const toggled = others.length < scene.selected.length && others.length > 0 ? others : [...others, id];
  choose({ selected: adding || scene.adding ? toggled : [id], tool: scene.tool === "throw" ? "move" : scene.tool });
}

/** @param {Point} at a point of the plane, which is moved out from under the panels */
export function bringIntoView(at) {
  const { x, y } = toScreen(at);
  if (document.elementFromPoint(x, y)?.id !== "board") lookAt(at);
}

/**
 * Selects a soldier of the squad, and brings him into view.
 * @param {Soldier | undefined} soldier
 * @param {boolean} adding
 */
export function turnTo(soldier, adding) {
  const figure = scene.figures.find(({ id }) => id === soldier?.id);
  if (!figure) return;
  if (figure.presence === "in_sight") select(figure.id, adding);
  bringIntoView(figure.at);
}

/**
 * @param {Point} from
 * @param {Point} to
 */
export function selectInBox(from, to) {
  const inside = scene.figures.filter(({ at, side, presence }) => {
    const { x, y } = toScreen(at);
    return side === "own" && presence === "in_sight" && (x - from.x) * (x - to.x) < 0 && (y - from.y) * (y - to.y) < 0;
  });
  if (inside.length > 0) choose({ selected: inside.map(({ id }) => id) });
}

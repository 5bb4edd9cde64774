// The buttons that give orders, or choose what a click does.

import { button, capital, fill, make } from "../dom.js";
import { isDeploying, leadersQueue, mayOrder, scene } from "../scene.js";
import { postureName } from "../words.js";
import { choose, give, plan, undo, watch } from "./actions.js";

const WAIT_MS = 500;

/** @param {Limits} limits */
function aboutWatch({ watch_on_sight, watch_shots, watch_choice }) {
  const times = watch_shots > 1 ? `, up to ${watch_shots} times` : "";
  return `Overwatch: shoot the first enemy who ${watch_on_sight ? "is seen" : "moves"}${times}${watch_choice ? ", in the chosen mode" : ""} (W)`;
}

/** @param {Battle} battle */
export function showTools(battle) {
  const [disabled, inBattle] = [!mayOrder(), battle.phase !== "travelling"];
  /** @type {(name: typeof scene.tool, label: string, title: string) => HTMLElement} */
  const tool = (name, label, title) =>
    button(label, () => choose({ tool: name }), { kind: name, title, pressed: scene.tool === name, disabled });
  /** @type {(setting: "run" | "long" | "engage", label: string, title: string) => HTMLElement} */
  const toggle = (setting, label, title) =>
    button(label, () => choose({ [setting]: !scene[setting] }), { title, pressed: scene[setting], disabled });
  const postures = battle.limits.postures.map((posture) =>
    button(capital(postureName(posture)), () => give({ order: "pose", posture }), {
      title: posture.charAt(0).toUpperCase(),
      pressed: leadersQueue()?.pose.posture === posture,
      disabled,
    }),
  );
  const wait = () => give({ order: "wait", time: WAIT_MS });
  const suggest = button("Suggest", () => plan("suggest"), { title: "Let the computer plan this round", disabled });
  if (isDeploying()) {
    const tools = make("div.group", tool("move", "Place", "M"), tool("turn", "Turn", "T"));
    return fill("tools", tools, make("div.group", ...postures), make("div.group", suggest));
  }
  fill(
    "tools",
    make(
      "div.group",
      tool("move", "Move", "M"),
      tool("shoot", "Shoot", "F"),
      tool("turn", "Turn", "T"),
      tool("interact", "Use", "Loot, move a door, treat a comrade, or take an exit (G)"),
    ),
    make(
      "div.group",
      toggle("run", "Run", "Run rather than walk"),
      inBattle && toggle("long", "Keep", "Routes and watches carry on in later rounds"),
      battle.limits.engage && toggle("engage", "Engage", "On new moves, stop to fire at any enemy who is seen"),
    ),
    make("div.group", ...postures),
    make(
      "div.group",
      button("Watch", watch, { kind: "watch", title: aboutWatch(battle.limits), disabled }),
      inBattle
        ? button("Wait", wait, { title: "Half a second", disabled, repeats: true })
        : button("Stop", undo, { disabled }),
      inBattle && suggest,
    ),
  );
}

// The legend and the list of controls, and the buttons for the view and for sound.

import { centreOf, frame, rotate, zoom } from "../board/camera.js";
import { legend } from "../board/legend.js";
import { isMuted, setMuted } from "../board/sound.js";
import { button, fill, make, windowOf } from "../dom.js";
import { keys } from "../keys.js";
import { leader, scene } from "../scene.js";
import { teachAgain } from "./coach.js";

/** @type {[what: string, how: string][]} */
const CONTROLS = [
  ["Select", "Click a soldier, or 1 to 9 and 0. Shift adds, A takes all"],
  ["Walk, run", "Click, double-click. More clicks add waypoints"],
  ["Shoot", "Click an enemy. F shows every cell's chance, M goes back"],
  ["Turn", "Right-click, or T and click"],
  ["Loot, take an exit", "Click it in the world, or G and click"],
  ["Move a door, treat a comrade", "G and click"],
  ["Stand, crouch, prone", "S, C, P"],
  ["Reload, switch, watch", "R, X, W"],
  ["Undo, ready", "Backspace, Space"],
  ["Preview the plan", "V, or drag the slider"],
  ["Watch the round again", "B. Space pauses, comma and full stop step, Esc ends"],
  ["Inventory, world map, chat", "I, N, Enter"],
  ["Pan, zoom, rotate", "Middle drag or arrows, wheel, right drag or Q and E"],
];

function recentre() {
  const soldier = scene.state?.replay ? undefined : leader();
  frame(soldier && centreOf(soldier.cell));
}

/** @type {[label: string, title: string, key: string, action: () => void][]} */
const CAMERA = [
  ["+", "Zoom in (wheel)", "+", () => zoom(1.25)],
  ["−", "Zoom out (wheel)", "-", () => zoom(0.8)],
  ["↺", "Rotate left (Q)", "q", () => rotate(-Math.PI / 8)],
  ["↻", "Rotate right (E)", "e", () => rotate(Math.PI / 8)],
  ["◎", "Centre the view (Home)", "home", recentre],
];

export function setUpHelp() {
  const help = windowOf("legend", "Legend and controls");
  function toggleLegend() {
    if (help.open) return help.close();
    const teach = () => {
      teachAgain();
      help.close();
    };
    help.lastElementChild?.replaceChildren(
      make("ul", ...legend().map(({ picture, text }) => make("li.row", picture, text))),
      make("dl", ...CONTROLS.flatMap(([what, how]) => [make("dt", what), make("dd", how)])),
      make("div.row.answers", button("Show the tips again", teach)),
    );
    help.show();
  }
  function toggleSound() {
    setMuted(!isMuted());
    showOptions();
  }
  function showOptions() {
    const sound = button(isMuted() ? "Sound off" : "Sound on", toggleSound, { title: "O", repeats: true });
    fill("option-buttons", button("Legend", toggleLegend, { title: "L" }), sound);
  }
  showOptions();
  fill("camera-buttons", ...CAMERA.map(([label, title, , action]) => button(label, action, { title, repeats: true })));
  for (const [, , key, action] of CAMERA) keys.set(key, action);
  keys.set("l", toggleLegend).set("?", toggleLegend).set("o", toggleSound);
}

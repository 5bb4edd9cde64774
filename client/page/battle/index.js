// The screen of a battle, a location or a replay: puts its panels together.

import { camera } from "../board/camera.js";
import { button, byId, fill } from "../dom.js";
import { changed, scene, watchers } from "../scene.js";
import { setUpChat } from "./chat.js";
import { showCoach } from "./coach.js";
import { setUpCues } from "./cues.js";
import { setUpHelp } from "./help.js";
import { showInspected } from "./inspect.js";
import { setUpJourney } from "./journey.js";
import { setUpLog } from "./log.js";
import { showPlan } from "./plan.js";
import { setUpPlayback } from "./playback.js";
import { showPlayers } from "./players.js";
import { followPointer } from "./pointer.js";
import { setUpPreview } from "./preview.js";
import { setUpReplay } from "./replay.js";
import { bindKeys } from "./shortcuts.js";
import { showEmptyField } from "./spectator.js";
import { showSquad } from "./squad.js";
import { showTools } from "./tools.js";
import { showTop } from "./top.js";
import { setUpTransport } from "./transport.js";
import { showWeapon } from "./weapon.js";

/** On a small screen the side panels fold away, and one at a time is open. */
function showDrawers() {
  const drawers = [...document.querySelectorAll("[data-drawer]")];
  const isOpen = (/** @type {Element} */ drawer) => drawer.getAttribute("data-drawer") === scene.drawer;
  for (const drawer of drawers) drawer.classList.toggle("open", isOpen(drawer));
  const tabs = drawers.map((drawer) => {
    const name = drawer.getAttribute("data-drawer") ?? "";
    const toggle = () => {
      scene.drawer = isOpen(drawer) ? "" : name;
      changed();
      byId("log").scrollTop = byId("log").scrollHeight;
    };
    const { battle, replay } = scene.state ?? {};
    const isUseless =
      name === "Gear" ? replay || battle?.vantage : name === "Goals" && !(replay ? scene.goals : battle?.goals)?.length;
    return !isUseless && button(name, toggle, { pressed: isOpen(drawer), repeats: true });
  });
  fill("drawers", ...tabs);
}

function showPanels() {
  const [battle, replay] = [scene.state?.battle, scene.state?.replay];
  byId("hud").hidden = !battle && !replay;
  byId("hud").dataset.shows = replay ? "replay" : scene.showing ? "film" : "plan";
  byId("hud").classList.toggle("spectator", !replay && !!battle?.vantage);
  byId("empty-field").hidden = !!replay;
  showDrawers();
  showSquad();
  if (!battle || replay) return;
  for (const show of [showTop, showPlayers, showPlan, showTools, showWeapon, showInspected, showCoach]) show(battle);
  showEmptyField(battle);
}

/** The field does not move when a panel grows, but only when the window does. */
function placeCamera() {
  camera.room = byId("room").getBoundingClientRect();
  camera.focus = { x: innerWidth / 2, y: innerHeight / 2 - Math.min(60, innerHeight / 14) };
  scene.dirty = true;
}

export function setUpBattle() {
  watchers.push(showPanels);
  new ResizeObserver(placeCamera).observe(byId("room"));
  placeCamera();
  const parts = [setUpPlayback, setUpJourney, setUpTransport, setUpPreview, setUpLog, setUpChat, setUpReplay];
  for (const setUp of [...parts, setUpHelp, setUpCues, bindKeys, followPointer]) setUp();
}

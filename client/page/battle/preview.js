// The forecast as a film: the whole squad carrying out its plan, before that is played.

import { command } from "../api.js";
import { button, byId, fill } from "../dom.js";
import { changed, isDeploying, mayOrder, scene, watchers } from "../scene.js";
import { seconds } from "../words.js";

const slider = byId("forecast", HTMLInputElement);
/** The plan that it is of, as text. */
let planShown = "";
/** @type {Film | null} */
let film = null;
let playing = false;

const mayPreview = () => mayOrder() && !isDeploying() && scene.state?.battle?.phase === "planning";
const planEnd = () => Math.max(0, ...(scene.state?.battle?.plan ?? []).map(({ end }) => end));

/** @param {number} ms */
async function previewAt(ms) {
  if (!mayPreview()) return;
  const asked = planShown;
  scene.previewMs = ms;
  changed();
  if (film) return;
  const reply = await command("forecast").catch(() => null);
  if (reply && asked === planShown) [film, scene.dirty] = [reply.film, true];
}

export function closePreview() {
  [scene.previewMs, playing] = [null, false];
  changed();
}

export function togglePreview() {
  if (playing) return closePreview();
  playing = mayPreview();
  void previewAt(0);
}

/**
 * Returns the film and its moment, while it is shown.
 * @param {number} elapsed
 */
export function advancePreview(elapsed) {
  if (scene.previewMs === null || !film) return null;
  if (playing) [scene.previewMs, scene.dirty] = [scene.previewMs + elapsed, true];
  const ms = scene.previewMs;
  if (playing && ms > planEnd()) closePreview();
  if (scene.dirty) showMoment();
  return { film, ms };
}

function showMoment() {
  slider.valueAsNumber = scene.previewMs ?? 0;
  byId("preview-time").textContent = scene.previewMs === null ? "" : `at ${seconds(scene.previewMs)}`;
}

function showControls() {
  const battle = scene.state?.battle;
  const plan = JSON.stringify([battle?.id, battle?.round, battle?.plan.map(({ actions }) => actions)]);
  if (plan !== planShown || !mayPreview()) [planShown, film, playing, scene.previewMs] = [plan, null, false, null];
  byId("preview").hidden = !mayPreview();
  slider.max = String(battle?.limits.points ? planEnd() : (battle?.limits.round_ms ?? 0));
  slider.disabled = planEnd() === 0;
  const options = { title: "Play the plan through (V)", disabled: slider.disabled, pressed: scene.previewMs !== null };
  fill("preview-button", button("Preview", scene.previewMs === null ? togglePreview : closePreview, options));
  showMoment();
}

export function setUpPreview() {
  watchers.push(showControls);
  slider.oninput = () => {
    playing = false;
    void previewAt(slider.valueAsNumber);
  };
}

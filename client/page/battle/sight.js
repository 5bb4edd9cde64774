// Keeps the fog, the cones and a grenade's reach in step with what is shown.

import { command } from "../api.js";
import { mapAsShown, smokeOf } from "../board/surroundings.js";
import { cellsSeen } from "../board/vision.js";
import { isFoe, mayOrder, sameCell, scene } from "../scene.js";
import { placeShown } from "./state.js";

/** What a frame may spend on sight. The rest is left for the next. */
const FRAME_SHARE_MS = 8;
const MOST_EYES = 96;
const MOST_KEPT = 512;

/** What has been worked out for the map that is shown: cones by pose, and whose poses are drawn. */
let known = freshFor(null, new Set());
let throwing = { asked: "", isBusy: false };

/** @typedef {Pose & Pick<Soldier, "class">} Eye */

/**
 * @param {GameMap | null} map
 * @param {Set<number>} smoke
 */
function freshFor(map, smoke) {
  return { map, smoke, cones: /** @type {Map<string, Set<number>>} */ (new Map()), fog: "", bearers: "" };
}

/** @param {Eye} eye */
const keyOf = (eye) => `${eye.cell} ${eye.facing} ${eye.posture} ${eye.class?.sight_range}`;

/**
 * @param {Eye[]} eyes
 * @param {number} deadline
 * @returns {Set<number>[] | null} null until all have been worked out
 */
function conesOf(eyes, deadline) {
  const { map, smoke, cones } = known;
  if (cones.size > MOST_KEPT) cones.clear();
  for (const eye of eyes.filter((eye) => !cones.has(keyOf(eye)))) {
    if (!map || performance.now() > deadline) return null;
    cones.set(keyOf(eye), cellsSeen(map, eye, { range: eye.class?.sight_range, smoke }));
  }
  return eyes.flatMap((eye) => cones.get(keyOf(eye)) ?? []);
}

/**
 * Says whether it is up to date.
 * @param {Eye[]} eyes
 * @param {number} deadline
 */
function updateFog(eyes, deadline) {
  const key = `${placeShown()} ${scene.fogless || eyes.map(keyOf)}`;
  if (key === known.fog) return true;
  const cones = scene.fogless ? [] : conesOf(eyes, deadline);
  if (cones) [known.fog, scene.visible] = [key, scene.fogless ? null : new Set(cones.flatMap((cone) => [...cone]))];
  return !!cones;
}

/**
 * Likewise.
 * @param {number} deadline
 */
function updateCones(deadline) {
  const bearers = coneBearers();
  const [key, eyes] = [`of ${bearers.map(([id, pose]) => id + keyOf(pose))}`, bearers.map(([, pose]) => pose)];
  if (key === known.bearers) return true;
  const cones = conesOf(eyes, deadline);
  if (cones) [known.bearers, scene.cones] = [key, new Map(bearers.map(([id], at) => [id, cones[at] ?? new Set()]))];
  return !!cones;
}

/** @returns {[id: string, eye: Eye][]} */
function coneBearers() {
  const battle = scene.state?.battle;
  if (!mayOrder() || battle?.phase !== "planning") return [];
  const squad = battle.plan.filter(({ soldier }) => scene.previewMs !== null || scene.selected.includes(soldier));
  return squad.map(({ soldier, pose }) => {
    const moving = scene.previewMs !== null && scene.figures.find(({ id }) => id === soldier);
    return [soldier, moving || { ...battle.soldiers.find(({ id }) => id === soldier), ...pose }];
  });
}

/** Asks whenever the question changes, one at a time. */
function updateThrow() {
  const aiming = scene.tool === "throw" && mayOrder();
  const fields = aiming ? { soldier: scene.selected[0], item: scene.grenade, cell: scene.hover } : null;
  const asked = JSON.stringify([fields, aiming && scene.stateAt]);
  if (throwing.isBusy || asked === throwing.asked) return;
  throwing = { asked, isBusy: !!fields };
  if (!fields) return void (scene.throwing = null);
  void command("throw", fields)
    .catch(() => null)
    .then((reply) => ([scene.throwing, throwing.isBusy, scene.dirty] = [reply, false, true]));
}

function updateWarning() {
  const foe = scene.figures.find((figure) => isFoe(figure) && sameCell(figure.cell, scene.hover));
  const shot = scene.chances?.enemies.find(({ soldier }) => soldier === foe?.id);
  const turnsRed = scene.tool === "throw" ? scene.throwing?.turns_red : shot?.turns_red;
  scene.warning = turnsRed && mayOrder() ? "An attack turns you RED" : "";
}

/** @param {Soldier[]} soldiers those whose sight lifts the fog are among them */
export function updateSight(soldiers) {
  const isFriend = (/** @type {Soldier} */ { side, presence }) =>
    presence === "in_sight" && ["own", "ally"].includes(side);
  const map = scene.map && mapAsShown(scene.map);
  const smoke = map ? smokeOf(map, scene.surroundings.hazards) : known.smoke;
  if (known.map !== map || String([...known.smoke]) !== String([...smoke])) known = freshFor(map, smoke);
  const deadline = performance.now() + FRAME_SHARE_MS;
  const isDone = updateFog(soldiers.filter(isFriend).slice(0, MOST_EYES), deadline) && updateCones(deadline);
  // This frame's drawing clears the flag.
  if (!isDone) setTimeout(() => (scene.dirty = true));
  updateThrow();
  updateWarning();
}

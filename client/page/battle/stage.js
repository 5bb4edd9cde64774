// Decides for each frame who is on the field: those of a film, of the forecast, or of the state.

import { camera, lookAt, toScreen } from "../board/camera.js";
import { effectsAt, figureOf, figuresAt } from "../board/film.js";
import { surroundingsAt } from "../board/surroundings.js";
import { isDeploying, scene } from "../scene.js";
import { direct } from "./director.js";
import { showGoals } from "./goals.js";
import { journeyAt } from "./journey.js";
import { showLog } from "./log.js";
import { advanceFilm, playback } from "./playback.js";
import { advancePreview } from "./preview.js";
import { showPosition } from "./replay.js";
import { updateSight } from "./sight.js";
import { showSquad } from "./squad.js";
import { showTimer } from "./top.js";
import { showMoment } from "./transport.js";
import { showWeapon } from "./weapon.js";

let [lastFrame, wasMoving] = [0, false];

/**
 * The camera goes along with a traveller who nears the edge of the screen.
 * @param {Figure | undefined} before
 * @param {Figure | undefined} after
 */
function followTraveller(before, after) {
  if (!before || !after) return;
  const [right, down, { x, y }] = [after.at.x - before.at.x, after.at.y - before.at.y, toScreen(after.at)];
  const isFar = Math.hypot(x - camera.focus.x, y - camera.focus.y) > Math.min(innerWidth, innerHeight) / 4;
  if (isFar && (right || down) && Math.hypot(right, down) < 1) lookAt({ x: camera.x + right, y: camera.y + down });
}

/**
 * In round 0, each of the squad is shown where he is to start.
 * @param {Battle} battle
 */
function asDeployed({ soldiers, plan }) {
  if (!isDeploying()) return soldiers;
  return soldiers.map((each) => ({ ...each, ...plan.find(({ soldier }) => soldier === each.id)?.pose }));
}

/** @param {Battle | null | undefined} battle */
function showPanelsOfTheFilm(battle) {
  for (const show of [showMoment, showSquad, showLog, showPosition]) show();
  if (battle) showWeapon(battle);
}

/** @param {number} now */
export function advanceStage(now) {
  const [battle, elapsed] = [scene.state?.replay ? null : scene.state?.battle, now - lastFrame];
  lastFrame = now;
  showTimer(now);
  advanceFilm(elapsed);
  const { showing } = scene;
  const journey = !showing && battle?.phase === "travelling" ? journeyAt(now) : null;
  const moment = showing ? { film: showing.film, ms: playback.ms } : (journey ?? advancePreview(elapsed));
  [scene.dirty, wasMoving] = [scene.dirty || !!journey || wasMoving, !!journey];
  if (!scene.dirty || !scene.map || (!moment && !battle)) return;

  const own = () => scene.figures.find(({ side }) => side === "own");
  const before = own();
  const figures = moment ? figuresAt(moment.film, moment.ms) : battle ? asDeployed(battle).map(figureOf) : [];
  // In the world the dead lie there as piles, and go when those do.
  const fell = new Set(moment?.film.events.filter(({ event }) => event === "died").map(({ soldier }) => soldier));
  scene.figures = figures.filter(({ id, presence }) => presence !== "dead" || !battle?.location || fell.has(id));
  scene.effects = moment ? effectsAt(moment.film, moment.ms, scene.figures) : [];
  scene.piles = showing ? (showing.film.piles ?? []) : (battle?.piles ?? []);
  // A traveller's films are pieced together, so he goes by the state.
  const { hazards = [], scores = [] } = battle ?? {};
  scene.surroundings =
    moment && !journey
      ? surroundingsAt(moment.film, moment.ms)
      : { fixtures: scene.map.fixtures, hazards, scores, ms: 0 };
  scene.goals = (showing?.film ?? battle)?.goals ?? [];
  showGoals();
  if (journey) followTraveller(before, own());
  if (showing && playback.playing) direct(showing.film, playback.ms, elapsed);
  if (showing) showPanelsOfTheFilm(battle);
  // The forecast moves the cones, but what is in sight now stays.
  updateSight(scene.previewMs === null && !isDeploying() ? scene.figures : (battle?.soldiers ?? []));
}

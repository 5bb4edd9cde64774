// Draws a frame: the land, then what is on it, then the words.

import { byId } from "../dom.js";
import { scene } from "../scene.js";
import { drawBeams } from "./cones.js";
import { drawDistantEnemies, drawEffects } from "./effects.js";
import { drawFigures } from "./figures.js";
import { drawFixtures } from "./fixtures.js";
import { drawHazards } from "./hazards.js";
import { drawLabels } from "./labels.js";
import { landOf } from "./land.js";
import { drawMinimap } from "./minimap.js";
import { drawHover, drawPointer } from "./overlay.js";
import { drawPlan } from "./plan.js";
import { freshPen } from "./sprites.js";
import { mapAsShown } from "./surroundings.js";
import { drawTerrain } from "./terrain.js";
import { colours } from "./theme.js";
import { drawThings } from "./things.js";
import { drawZones } from "./zones.js";

export { minimapTransform } from "./minimap.js";

/** Sets `scene.dirty` if it has left some of the land for the next frame. */
export function drawBoard() {
  const canvas = byId("board", HTMLCanvasElement);
  const [pen, battle] = [freshPen(canvas, true), scene.state?.battle];
  /** @type {Label[]} */
  const labels = [];
  /** @type {Point[]} */
  let soldiers = [];
  if (scene.map && canvas.width > 0 && canvas.height > 0) {
    const land = landOf(mapAsShown(scene.map));
    drawTerrain(pen, land);
    drawZones(pen, land, labels);
    drawFixtures(pen, land, labels);
    if (battle && !scene.showing) drawBeams(pen, land, battle);
    drawThings(pen, land, labels);
    drawHazards(pen, labels);
    drawHover(pen, land, labels);
    if (battle && !scene.showing) drawPlan(pen, battle, labels);
    soldiers = drawFigures(pen, labels);
    drawEffects(pen, labels, soldiers);
    if (battle && !battle.location && !scene.showing) drawDistantEnemies(pen);
    drawPointer(pen, labels);
    drawMinimap(land);
  } else {
    pen.fillStyle = colours.night;
    pen.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  }
  drawLabels(pen, labels, soldiers);
}

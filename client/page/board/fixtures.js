// Doors, weak walls and the damage to obstacles. They change, so they are drawn over the land's tiles.

import { sameCell, scene } from "../scene.js";
import { camera, centreOf, isInView, toScreen } from "./camera.js";
import { FULL_TURN, ahead, between, scatter } from "./maths.js";
import { disc, line } from "./shapes.js";
import { lift } from "./solids.js";
import { textOf } from "./text.js";
import { colours } from "./theme.js";

/** How far above the ground the top of each is drawn, in cells. @type {Record<Ground, number>} */
const TOPS = { free: 0, small: 0.06, medium: 0.16, high: 0.4 };
const [HALF_DOORWAY, MOST_CRACKS] = [0.6, 7];

/**
 * `along` is the way that its wall runs on the screen.
 * @type {(pen: Pen, at: Point, along: number, isOpen: boolean, zoom: number) => void}
 */
export function drawDoor(pen, at, along, isOpen, zoom) {
  const [hinge, latch] = [ahead(at, along, -HALF_DOORWAY * zoom), ahead(at, along, HALF_DOORWAY * zoom)];
  const tip = isOpen ? ahead(hinge, along - 1.35, 0.85 * zoom) : latch;
  if (isOpen) line(pen, [hinge, latch], `${colours.door}90`, zoom * 0.06, [zoom * 0.12, zoom * 0.16]);
  const width = zoom * (isOpen ? 0.13 : 0.26);
  for (const [height, colour, extra] of /** @type {[number, string, number][]} */ ([
    [0, colours.ink, 2],
    [0.1, "#5d3a17", 1],
    [0.2, "#7a4d1f", 1],
    [0.3, colours.door, 0],
  ]))
    line(pen, [lift(hinge, height * zoom), lift(tip, height * zoom)], colour, width + extra);
  disc(pen, lift(between(hinge, tip, 0.78), 0.3 * zoom), zoom * 0.06, colours.ink);
}

/** @type {(pen: Pen, at: Point, cell: Cell, count: number, zoom: number) => void} */
export function drawCracks(pen, at, cell, count, zoom) {
  for (let crack = 0; crack < count; crack += 1) {
    const way = (crack * 0.382 + scatter(...cell)) * FULL_TURN;
    const bend = ahead(at, way, 0.17 * zoom);
    const points = [at, bend, ahead(bend, way + 1.6 * (scatter(...cell, crack) - 0.5), 0.19 * zoom)];
    line(pen, points, "#ffe9c8b0", Math.max(zoom * 0.1, 2.4));
    line(pen, points, colours.ink, Math.max(zoom * 0.05, 1.2));
  }
}

/** @type {(pen: Pen, at: Point, cell: Cell, zoom: number) => void} */
function drawDebris(pen, at, cell, zoom) {
  for (let piece = 0; piece < 9; piece += 1) {
    const spot = ahead(at, piece * 2.4, (0.12 + 0.36 * scatter(...cell, piece)) * zoom);
    disc(pen, spot, zoom * (0.04 + 0.05 * scatter(...cell, piece + 9)), piece % 2 ? "#8d7466" : "#4d403a");
  }
}

/** @param {Fixture} fixture */
function describe({ kind, ground, wear, strength }) {
  if (ground === "free") return kind === "door" ? "Open door" : "";
  const name = { door: "Door", weak_wall: "Weak wall" }[kind] ?? "Cover";
  return strength > 0 ? `${name}: ${strength - wear} to break` : name;
}

/** @type {(pen: Pen, land: Lens["land"], labels: Label[]) => void} */
export function drawFixtures(pen, land, labels) {
  const { zoom, angle } = camera;
  for (const fixture of scene.surroundings.fixtures) {
    const [{ cell, kind, ground, wear, strength }, [x, y]] = [fixture, fixture.cell];
    const at = toScreen(centreOf(cell));
    if (!isInView(at, 1)) continue;
    const isWall = (/** @type {number} */ right) => land.ground(x + right, y) === "#";
    if (kind === "door")
      drawDoor(pen, at, angle + (isWall(-1) || isWall(1) ? 0 : Math.PI / 2), ground === "free", zoom);
    else if (ground === "free") drawDebris(pen, at, cell, zoom);
    const cracks = (kind === "weak_wall" ? 3 : 0) + Math.ceil((4 * wear) / (strength || 1));
    if (ground !== "free") drawCracks(pen, lift(at, TOPS[ground] * zoom), cell, Math.min(cracks, MOST_CRACKS), zoom);
    const text = sameCell(cell, scene.hover) && !scene.showing && describe(fixture);
    if (!text) continue;
    const offsets = [-1, 1].map((way) => ({ x: 0, y: way * (zoom + 10) }));
    labels.push({ kind: "note", text, picture: textOf(text, { size: 11, plate: true }), anchor: at, offsets });
  }
}

// What the marks on the board mean, each drawn as the board draws it, in the scenery of the place.

import { scene } from "../scene.js";
import { paintBody } from "./body.js";
import { drawArrow } from "./effects.js";
import { drawCracks, drawDoor } from "./fixtures.js";
import { drawLiveGrenade, drawPuff } from "./hazards.js";
import { Land } from "./land.js";
import { paintLight, statesIn } from "./light.js";
import { drawReticle } from "./overlay.js";
import { CARRIED, drawClock, drawRoute, drawWatch } from "./plan.js";
import { AT_REST } from "./poses.js";
import { density, penOf, stamp } from "./sprites.js";
import { paintLand } from "./terrain.js";
import { textOf } from "./text.js";
import { colours } from "./theme.js";
import { paintCross, paintPile } from "./things.js";

/** In the page's pixels. */
const [SIZE, ZOOM] = [44, 28];
/** Each picture shows the middle of a map of so many cells each way. */
const CELLS = 9;
const MIDDLE = (CELLS - 1) / 2;
const CENTRE = { x: 0, y: 0 };

/**
 * @typedef {object} Sample
 * @property {string} [ground] in the middle cell
 * @property {boolean} [exit]
 * @property {Partial<import("./light.js").Lighting>} [light]
 * @property {(pen: Pen) => void} [inCells]
 * @property {(pen: Pen) => void} [inPixels]
 */

/** @param {Sample} sample */
function pictureOf({ ground = ".", exit, light, inCells, inPixels }) {
  const picture = document.createElement("canvas");
  picture.width = picture.height = Math.round(SIZE * density());
  picture.style.width = picture.style.height = `${SIZE}px`;
  const rows = Array.from({ length: CELLS }, (_, row) =>
    `${".".repeat(MIDDLE)}${row === MIDDLE ? ground : "."}`.padEnd(CELLS, "."),
  );
  const exits = exit ? [{ cell: /** @type {Cell} */ ([MIDDLE, MIDDLE]), to: "" }] : [];
  const map = { name: "", grid: "square", ...scene.map, width: CELLS, height: CELLS, rows, exits };
  const [pen, land] = [penOf(picture), new Land(/** @type {GameMap} */ (map))];
  const [{ x, y }, half, lens] = [land.middle, SIZE / ZOOM / 2, { land, zoom: ZOOM, angle: 0 }];
  const box = { left: x - half, top: y - half, right: x + half, bottom: y + half };
  pen.lineJoin = pen.lineCap = "round";
  pen.setTransform(density(), 0, 0, density(), picture.width / 2, picture.height / 2);
  pen.save();
  pen.transform(ZOOM, 0, 0, ZOOM, -x * ZOOM, -y * ZOOM);
  paintLand(pen, lens, box)?.(pen);
  const lighting = { visible: null, cones: [], chances: null, range: null, ...light };
  if (light) paintLight(pen, lens, box, statesIn(land, lighting, land.span(box, 0)));
  pen.translate(x, y);
  inCells?.(pen);
  pen.restore();
  inPixels?.(pen);
  return picture;
}

/** @type {(body: Partial<Likeness>) => Sample} */
const soldier = (body) => ({
  inCells: (pen) =>
    paintBody(pen, {
      ...{ side: "own", posture: "stand", weapon: "rifle", heading: 0, motion: AT_REST, red: false, style: "solid" },
      ...body,
    }),
});

/** @type {(how: Parameters<typeof drawRoute>[2]) => Sample} */
const route = (how) => ({
  inPixels: (pen) =>
    drawRoute(
      pen,
      [-20, -8, 20].map((x) => ({ x, y: 0 })),
      how,
      ZOOM,
    ),
});

/** @returns {{ picture: HTMLCanvasElement, text: string }[]} */
export function legend() {
  const cells = Array.from({ length: CELLS * CELLS }, (_, index) => index);
  const leftHalf = new Set(
    cells.filter((index) => index % CELLS < MIDDLE + (Math.floor(index / CELLS) < MIDDLE ? 1 : 0)),
  );
  const chances = new Map(cells.map((index) => [index, 20 + 35 * Math.max((index % CELLS) - MIDDLE + 1, 0)]));
  const hasFixtures = scene.surroundings.fixtures.length > 0;
  const hasHazards = scene.goals.length > 0 || scene.surroundings.hazards.length > 0;
  const inWorld = !!scene.state?.battle?.location;
  /** @type {[string, Sample, boolean?][]} */
  const entries = [
    ["Your soldier, on a circle", soldier({})],
    ["An ally, on a hexagon", soldier({ side: "ally" }), !inWorld],
    [`${inWorld ? "Another player" : "An enemy"}, on a diamond`, soldier({ side: "enemy" })],
    ["A local, on a square", soldier({ side: "npc" }), inWorld],
    ["RED: anyone may attack him", soldier({ side: "enemy", red: true }), inWorld],
    ["Where somebody was last seen", soldier({ side: "enemy", style: "memory" })],
    [
      "A planned action, with its number",
      {
        ...soldier({ style: "ghost" }),
        inPixels: (pen) => stamp(pen, textOf("1", { size: 10, plate: true, edge: colours.paper }), { x: 12, y: -13 }),
      },
    ],
    ["Green is low cover: it hides those who lie flat", { ground: "s" }],
    ["Yellow is waist high: it hides those who do not stand", { ground: "m" }],
    ["Red blocks all sight and fire", { ground: "#" }],
    ["Your side sees what is lit, and not what is dark", { light: { visible: leftHalf } }],
    ["Warm light: what he will see after his orders", { light: { cones: [{ cells: leftHalf, strength: 2 }] } }],
    ["The greener a cell, the better the chance to hit", { light: { chances } }],
    ["A target, with about the chance to hit", { inPixels: (pen) => drawReticle(pen, CENTRE, 14, colours.critical) }],
    ["A walk", route({ steps: 2, run: false })],
    ["A run", route({ steps: 2, run: true })],
    ["The part of a route that does not fit in this round", route({ steps: 0, run: false })],
    ["A route carried over from an earlier round", route({ steps: 2, run: false, colour: CARRIED })],
    ["He waits here", { inPixels: (pen) => drawClock(pen, CENTRE, ZOOM * 1.6) }],
    ["Overwatch: he fires at the first enemy who moves", { inPixels: (pen) => drawWatch(pen, { x: 0, y: 2 }, 20) }],
    [
      "Where fire comes from, or an enemy beyond the screen",
      { inPixels: (pen) => drawArrow(pen, { x: 11, y: 0 }, 0, colours.critical) },
    ],
    [
      "A door. A route opens it, and Use opens or closes it",
      { inPixels: (pen) => drawDoor(pen, { x: 0, y: 4 }, 0, false, ZOOM) },
      hasFixtures,
    ],
    [
      "Cracks: a weak wall or damaged cover, which can be broken",
      { ground: "#", inPixels: (pen) => drawCracks(pen, { x: 0, y: -11 }, [0, 0], 4, ZOOM) },
      hasFixtures,
    ],
    ["Smoke blocks sight, but not fire", { inPixels: (pen) => drawPuff(pen, CENTRE, ZOOM) }, hasHazards],
    [
      "A live grenade, and how far it will reach",
      { inPixels: (pen) => drawLiveGrenade(pen, CENTRE, 0.2, ZOOM) },
      hasHazards,
    ],
    ["A container", { inCells: (pen) => paintPile(pen, { kind: "container", open: false }, false) }],
    ["A corpse", { inCells: (pen) => paintPile(pen, { kind: "corpse", open: true }, false) }],
    ["Dropped items", { inCells: (pen) => paintPile(pen, { kind: "ground", open: true }, true) }],
    ["Blue is an exit to another place", { exit: true }, inWorld],
    ["The hospital, where the dead wake", { inCells: (pen) => paintCross(pen, CENTRE, 0.6) }, inWorld],
  ];
  return entries.filter(([, , shown = true]) => shown).map(([text, sample]) => ({ picture: pictureOf(sample), text }));
}

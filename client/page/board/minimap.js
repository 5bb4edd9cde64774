// The whole map in small, with what the side sees and what the screen shows.

import { byId } from "../dom.js";
import { scene } from "../scene.js";
import { corners, extent } from "./camera.js";
import { addPolygon, fill, ring, stroke, traceEmblem } from "./shapes.js";
import { SpriteCache, freshPen, penOf, spriteOf, stamp } from "./sprites.js";
import { colours, sideColours } from "./theme.js";
import { paintCross } from "./things.js";
import { paintZone, zonesShown } from "./zones.js";

/** @type {Record<string, Colour>} */
const OBSTACLES = { s: [58, 128, 74], m: [176, 148, 58], "#": [172, 74, 64] };
/** @type {Colour} */
const EXIT = [60, 150, 255];

/** @type {WeakMap<Lens["land"], CanvasImageSource>} */
const thumbnails = new WeakMap();
const dots = new SpriteCache();
let backdrop = /** @type {{ sources: unknown[], sprite: import("./sprites.js").Sprite } | null} */ (null);

/** From the plane to the minimap's pixels. */
export function minimapTransform() {
  const [{ clientWidth, clientHeight }, { x, y }] = [byId("minimap"), extent()];
  const scale = Math.min(clientWidth / (x + 1), clientHeight / (y + 1));
  return new DOMMatrix()
    .translate(clientWidth / 2, clientHeight / 2)
    .scale(scale)
    .translate(-x / 2, -y / 2);
}

/**
 * One pixel a cell, as it looks in the fog.
 * @param {Lens["land"]} land
 */
export function thumbnailOf(land) {
  const known = thumbnails.get(land);
  if (known) return known;
  const { width, height, rows } = land.map;
  const [pen, pixels] = [penOf(new OffscreenCanvas(width, height)), new ImageData(width, height)];
  const [red, green, blue] = land.scenery.soil[0];
  const soil = [red * 0.5, green * 0.5 + 6, blue * 0.5 + 16];
  pixels.data.fill(255);
  rows.forEach((cells, row) => {
    for (let column = 0; column < width; column += 1)
      pixels.data.set(OBSTACLES[cells[column] ?? ""] ?? soil, 4 * (row * width + column));
  });
  for (const index of land.exits) pixels.data.set(EXIT, 4 * index);
  pen.putImageData(pixels, 0, 0);
  thumbnails.set(land, pen.canvas);
  return pen.canvas;
}

/** @type {(land: Lens["land"], scale: number) => import("./sprites.js").Sprite} */
function backdropOf(land, scale) {
  const sources = [land, scale, scene.visible];
  if (backdrop?.sources.every((each, index) => each === sources[index])) return backdrop.sprite;
  const [{ width, height }, thumbnail] = [land.map, thumbnailOf(land)];
  const [across, down] = [(extent().x + 1) * scale, (extent().y + 1) * scale];
  const sprite = spriteOf(across, down, (pen) => {
    pen.scale(across / width, down / height);
    pen.translate(-width / 2, -height / 2);
    pen.imageSmoothingEnabled = scale < 1;
    pen.drawImage(thumbnail, 0, 0);
    pen.beginPath();
    for (const index of scene.visible ?? []) pen.rect(index % width, Math.floor(index / width), 1, 1);
    fill(pen, "#fff4d038");
  });
  backdrop?.sprite.bitmap.close();
  backdrop = { sources, sprite };
  return sprite;
}

/** @type {(side: Side, red: boolean, solid: boolean) => import("./sprites.js").Sprite} */
const dotOf = (side, red, solid) =>
  dots.get(`${side} ${red} ${solid}`, () =>
    spriteOf(10, 10, (pen) => {
      traceEmblem(pen, side, { x: 0, y: 0 }, side === "own" ? 2.8 : 2.3);
      stroke(pen, solid ? colours.ink : sideColours[side], solid ? 2 : 1);
      if (solid) fill(pen, red ? colours.red : sideColours[side]);
    }),
  );

/** @param {Lens["land"]} land */
export function drawMinimap(land) {
  const canvas = byId("minimap", HTMLCanvasElement);
  if (canvas.clientWidth === 0 || canvas.clientHeight === 0) return;
  const [pen, { a: scale, e, f }] = [freshPen(canvas), minimapTransform()];
  /** @param {Point} point */
  const place = ({ x, y }) => ({ x: e + x * scale, y: f + y * scale });
  stamp(pen, backdropOf(land, scale), place({ x: extent().x / 2, y: extent().y / 2 }));
  for (const zone of zonesShown()) paintZone(pen, land, zone, place);
  const hospital = !scene.fogless && scene.state?.battle?.hospital;
  if (hospital) paintCross(pen, place(land.centre(...hospital)), 4);
  for (const own of [false, true]) {
    for (const { at, side, red, presence, id } of scene.figures) {
      if (own !== (side === "own") || presence === "dead" || presence === "unseen") continue;
      stamp(pen, dotOf(side, red, presence === "in_sight"), place(at));
      if (id === scene.selected[0]) ring(pen, place(at), 4.2, colours.paper, 1);
    }
  }
  for (const effect of scene.effects)
    if (effect.kind === "fire" || effect.kind === "blast")
      ring(pen, place(effect.at), 3 + 7 * effect.age, `rgb(255 216 61 / ${1 - effect.age})`, 1.5);
  pen.beginPath();
  addPolygon(pen, corners().map(place));
  stroke(pen, "#ffffffb0", 1);
}

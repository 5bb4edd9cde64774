// Smoke, and grenades whose fuses burn.

import { scene } from "../scene.js";
import { camera, centreOf, isInView, toScreen } from "./camera.js";
import { ahead, ramp, scatter } from "./maths.js";
import { disc, glow, stroke } from "./shapes.js";
import { SpriteCache, spriteOf, stamp } from "./sprites.js";
import { textOf } from "./text.js";
import { colours } from "./theme.js";
import { paintProp } from "./weapons.js";

const FADE_MS = 500;
const puffs = new SpriteCache();

/** @type {(pen: Pen, at: Point, zoom: number) => void} */
export function drawPuff(pen, at, zoom) {
  const radius = Math.round(zoom * 1.15);
  const picture = () => spriteOf(2 * radius, 2 * radius, (pen) => glow(pen, { x: 0, y: 0 }, radius, colours.smoke));
  stamp(pen, puffs.get(String(radius), picture), at);
}

/** @type {(pen: Pen, at: Point, radius: number, zoom: number) => void} */
export function drawLiveGrenade(pen, at, radius, zoom) {
  disc(pen, at, (radius + 0.5) * zoom, `${colours.blast}26`);
  stroke(pen, colours.blast, 2, [6, 6]);
  pen.save();
  pen.transform(zoom * 2, 0, 0, zoom * 2, at.x, at.y);
  paintProp(pen, "grenade", { x: 0, y: 0 });
  pen.restore();
}

/** @type {(pen: Pen, labels: Label[]) => void} */
export function drawHazards(pen, labels) {
  const [{ zoom }, { hazards, ms }] = [camera, scene.surroundings];
  for (const { cell, item, smoke, ends, cells } of hazards) {
    const anchor = toScreen(centreOf(cell));
    if (!smoke) drawLiveGrenade(pen, anchor, scene.map?.items[item ?? ""]?.radius ?? 0, zoom);
    pen.globalAlpha = 0.8 * ramp(ends - ms, 0, FADE_MS);
    for (const filled of cells) {
      const at = ahead(toScreen(centreOf(filled)), scatter(...filled) * 7 + ms / 900, zoom * 0.15);
      if (isInView(at, 1)) drawPuff(pen, at, zoom);
    }
    pen.globalAlpha = 1;
    const text = `${smoke ? "Clears" : "Goes off"} in ${((ends - ms) / 1000).toFixed(1)} s`;
    const picture = textOf(text, { size: 10, plate: true, colour: smoke ? colours.paper : colours.blast });
    if (isInView(anchor, 0))
      labels.push({ kind: "note", text, picture, anchor, offsets: [{ x: 0, y: -zoom * 0.7 - 6 }] });
  }
}

// Draws what flashes as a round plays, and points at fire that comes from beyond the screen or from the fog.

import { isFoe, scene } from "../scene.js";
import { camera, freeRoom, isInView, toScreen } from "./camera.js";
import { FULL_TURN, ahead, bearing, between, clamp, distance, ramp, scatter } from "./maths.js";
import { addCircle, addLine, disc, fill, glow, line, polygon, ring, stroke, traceArrow } from "./shapes.js";
import { lift } from "./solids.js";
import { textOf } from "./text.js";
import { colours, sideColours } from "./theme.js";
import { paintProp } from "./weapons.js";

/** In cells: how high a weapon is held, and how far its muzzle is from the soldier. */
const [SHOULDER, MUZZLE] = [0.2, 0.8];
/** Pixels between an arrow and the edge of the room. */
const INSET = 18;
/** Where a caption may go from its best place: straight up, so that it stays over its soldier. */
const CLIMB = Array.from({ length: 36 }, (_, step) => 2 * step);

/**
 * A point of a grenade's flight on the screen.
 * @type {(from: Point, to: Point, share: number) => Point}
 */
export const flightAt = (from, to, share) => lift(between(from, to, share), distance(from, to) * share * (1 - share));

/** @type {(pen: Pen, from: Point, to: Point, age: number, look: { side: Side, struck: boolean }, zoom: number) => void} */
function drawTracer(pen, from, to, age, { side, struck }, zoom) {
  const way = bearing(from, to);
  const muzzle = ahead(from, way, Math.min(MUZZLE * zoom, distance(from, to) / 2));
  const streak = [between(muzzle, to, ramp(age, 0, 0.8)), to];
  pen.globalAlpha = (1 - age) * 0.55;
  line(pen, [muzzle, to], sideColours[side], Math.max(zoom * 0.13, 3));
  pen.globalAlpha = 1 - age * age;
  line(pen, streak, "#fff6d0", Math.max(zoom * 0.05, 1.4));
  if (!struck) disc(pen, to, zoom * (0.08 + 0.22 * age), "#d9cfb870");
  if (age < 0.35) {
    const size = zoom * (1 - age / 0.35);
    glow(pen, muzzle, size * 0.7, "#ffc860");
    const points = [0.62, 0.12, 0.26, 0.08, 0.06, 0.08, 0.26, 0.12].map((reach, index) =>
      ahead(muzzle, way + (index / 8) * FULL_TURN, reach * size),
    );
    polygon(pen, points, "#fffbe6");
  }
  pen.globalAlpha = 1;
}

/** @type {(pen: Pen, at: Point, age: number, zoom: number) => void} */
function drawBlast(pen, at, age, zoom) {
  const grown = 1 - (1 - age) ** 5;
  /** @type {(count: number, salt: number, reach: number, radius: number, rise: number, colour: string) => void} */
  const puffs = (count, salt, reach, radius, rise, colour) => {
    for (let index = 0; index < count; index += 1) {
      const luck = 0.35 + 0.65 * scatter(index, salt);
      const centre = ahead(at, (index / count) * FULL_TURN + salt, reach * luck * grown * zoom);
      glow(pen, lift(centre, rise * zoom), radius * (1.6 - luck) * zoom, colour);
    }
  };
  pen.globalAlpha = ramp(age, 1, 0.6);
  glow(pen, at, zoom * 1.6, "#120d0a");
  pen.globalAlpha = 0.85 * ramp(age, 1, 0.3);
  puffs(9, 1, 2.4, 0.5 + 0.9 * grown, age * 0.6, "#26221f");
  puffs(7, 2, 1.8, 0.3 + 0.8 * grown, age * 1.1, "#8d857d");
  if (age > 0.5) return;
  pen.globalAlpha = ramp(age, 0.22, 0) * 0.7;
  ring(pen, at, zoom * (0.6 + 10 * age), "#fff1cf", zoom * 0.1);
  pen.globalAlpha = ramp(age, 0.5, 0.1);
  pen.beginPath();
  for (let spark = 0; spark < 18; spark += 1) {
    const [way, far] = [(spark + scatter(spark, 5)) * (FULL_TURN / 18), (1.8 + 2 * scatter(spark, 6)) * grown * zoom];
    addLine(pen, [ahead(at, way, far), ahead(at, way, far + zoom * (0.5 - age))]);
  }
  stroke(pen, "#ffe2a0", 1.5);
  puffs(9, 3, 2.8, 1.25 - age, age * 0.4, "#f0480f");
  pen.globalCompositeOperation = "lighter";
  puffs(6, 4, 1.7, 1.1 - 1.6 * age, age * 0.5, "#ffa526");
  glow(pen, at, zoom * Math.max(2.2 - 7 * age, 0.1), "#fff3d0");
  pen.globalCompositeOperation = "source-over";
}

/** @type {(pen: Pen, tip: Point, heading: number, colour: string, size?: number) => void} */
export function drawArrow(pen, tip, heading, colour, size = 22) {
  traceArrow(pen, tip, heading, size);
  stroke(pen, colours.ink, 4);
  fill(pen, colour);
}

/**
 * Where the line to a point leaves the room, if the point is outside.
 * @param {Point} point
 * @param {Point} [from] where the line starts, if that is in the room; otherwise it starts in the middle
 */
function edgeTowards(point, from) {
  const { left, top, right, bottom } = freeRoom();
  /** @type {(point: Point, inset: number) => Point} */
  const within = ({ x, y }, inset) => ({
    x: clamp(x, left + inset, right - inset),
    y: clamp(y, top + inset, bottom - inset),
  });
  if (distance(point, within(point, 0)) === 0) return undefined;
  const isRoomy = from && distance(from, within(from, 3 * INSET)) === 0;
  const [start, nearest] = [isRoomy ? from : { x: (left + right) / 2, y: (top + bottom) / 2 }, within(point, INSET)];
  /** @param {"x" | "y"} axis */
  const share = (axis) =>
    nearest[axis] === point[axis] ? 1 : (nearest[axis] - start[axis]) / (point[axis] - start[axis]);
  return { tip: between(start, point, Math.min(share("x"), share("y"))), heading: bearing(start, point) };
}

/** @type {(pen: Pen, labels: Label[], arrow: { tip: Point, heading: number }, text: string, colour: string) => void} */
function pointOut(pen, labels, { tip, heading }, text, colour) {
  drawArrow(pen, tip, heading, colour);
  // Several shots from one quarter share their words.
  if (labels.some((label) => label.text === text && distance(label.anchor, tip) < 90)) return;
  const picture = textOf(text, { size: 11, colour, plate: true });
  const [back, alpha] = [ahead({ x: 0, y: 0 }, heading, -1), pen.globalAlpha];
  const offsets = [{ x: back.x * (24 + picture.width / 2), y: back.y * 34 }];
  labels.push({ kind: "caption", text, picture, anchor: tip, offsets, alpha });
}

/**
 * Captions pile up over their soldier, or beside him if they would seem to be a neighbour's.
 * @type {(effect: Effect & { kind: "text" }, anchor: Point, soldiers: Point[]) => Label}
 */
function captionOf({ text, colour, size, soldier, age }, anchor, soldiers) {
  const [{ zoom }, picture, rise] = [camera, textOf(text, { colour, size }), 11 * Math.sqrt(age)];
  /** @type {(right: number, down: number) => boolean} */
  const isVacant = (right, down) =>
    soldiers.every((other) => distance(other, { x: anchor.x + right * zoom, y: anchor.y + down * zoom }) > zoom * 0.7);
  const way = isVacant(0, -1.1) ? 0 : ([1, -1].find((way) => isVacant(way * 1.1, 0)) ?? 0);
  const [x, y] = [way * (zoom * 0.5 + picture.width / 2), way ? 2 : -zoom * 0.62 - 7];
  return { kind: "caption", text, soldier, picture, anchor, offsets: CLIMB.map((up) => ({ x, y: y - rise - up })) };
}

/** @type {(pen: Pen, effect: Effect, labels: Label[], soldiers: Point[]) => void} */
function drawEffect(pen, effect, labels, soldiers) {
  const [{ zoom, angle }, { age }, at] = [camera, effect, toScreen(effect.at)];
  const [chest, to] = [lift(at, SHOULDER * zoom), "to" in effect ? toScreen(effect.to) : at];
  const fading = clamp(4 * (1 - age));
  switch (effect.kind) {
    case "text":
      if (isInView(at, 0)) labels.push({ ...captionOf(effect, at, soldiers), alpha: fading });
      return;
    case "aim": {
      const [muzzle, target] = [ahead(chest, bearing(at, to), MUZZLE * zoom), lift(to, SHOULDER * zoom)];
      pen.globalAlpha = 0.35 + 0.55 * age;
      line(pen, [muzzle, target], sideColours[effect.side], 1.3, [3, 5]);
      return ring(pen, target, zoom * (0.7 - 0.4 * age), sideColours[effect.side], 1.5);
    }
    case "tracer":
      return drawTracer(pen, chest, lift(to, SHOULDER * zoom), age, effect, zoom);
    case "wound":
      pen.globalAlpha = 1 - age * age;
      pen.beginPath();
      for (let drop = 0; drop < (effect.critical ? 14 : 7); drop += 1) {
        const [way, far] = [effect.heading + angle + scatter(drop, 1) - 0.5, 0.3 + 0.7 * scatter(drop, 2)];
        addCircle(pen, ahead(chest, way, zoom * far * Math.sqrt(age + 0.1)), zoom * 0.07 * (1.3 - far));
      }
      fill(pen, "#e3202b");
      return ring(pen, chest, zoom * (0.2 + 0.5 * age), effect.critical ? colours.critical : colours.hit, 3 - 3 * age);
    case "grenade": {
      const trail = [0.3, 0.24, 0.18, 0.12, 0.06, 0].map((back) => flightAt(chest, to, Math.max(age - back, 0)));
      const { x, y } = flightAt(chest, to, age);
      disc(pen, between(at, to, age), zoom * 0.11, colours.shadow);
      line(pen, trail, "#ffffff80", 2);
      pen.transform(zoom * 1.5, 0, 0, zoom * 1.5, x, y);
      pen.rotate(age * 9);
      return paintProp(pen, "grenade", { x: 0, y: 0 });
    }
    case "blast": {
      drawBlast(pen, at, age, zoom);
      const edge = edgeTowards(at);
      pen.globalAlpha = fading;
      return edge && pointOut(pen, labels, edge, "Blast", colours.blast);
    }
    case "healing":
      pen.globalAlpha = 1 - age;
      glow(pen, chest, zoom, colours.healed);
      return ring(pen, at, zoom * (0.4 + 0.5 * age), colours.healed, 2);
    case "fire": {
      const isFriendly = !scene.state?.battle?.vantage && (effect.side === "own" || effect.side === "ally");
      const [source, target] = [edgeTowards(at, to), isFriendly ? undefined : edgeTowards(to, at)];
      pen.globalAlpha = fading;
      if (source) pointOut(pen, labels, source, isFriendly ? "Your side fires" : "Gunfire", sideColours[effect.side]);
      else if (target) drawArrow(pen, target.tip, target.heading, sideColours[effect.side], 14);
      return;
    }
    case "bearing": {
      const [heading, edge, reach] = [effect.heading + angle, edgeTowards(at), Math.max(zoom * 1.3, 30)];
      pen.globalAlpha = fading;
      if (edge) return pointOut(pen, labels, edge, "Under fire", colours.critical);
      // The arc is as wide as the direction is vague.
      pen.beginPath();
      pen.arc(at.x, at.y, reach, heading - 0.45, heading + 0.45);
      stroke(pen, colours.ink, 6);
      stroke(pen, colours.critical, 3);
      const tip = ahead(at, heading, reach + 24);
      drawArrow(pen, tip, heading, colours.critical, 20);
      const [text, onwards] = ["Unseen attacker", ahead({ x: 0, y: 0 }, heading, 1)];
      if (labels.some((label) => label.text === text && distance(label.anchor, tip) < 90)) return;
      const picture = textOf(text, { colour: "#ff9a94", plate: true });
      const offsets = [{ x: onwards.x * (picture.width / 2 + 5), y: onwards.y * 14 }];
      labels.push({ kind: "caption", text, picture, anchor: tip, offsets, alpha: fading });
    }
  }
}

/**
 * A small arrow towards each enemy who is in sight but not on the screen.
 * @param {Pen} pen
 */
export function drawDistantEnemies(pen) {
  for (const { at, side } of scene.figures.filter(isFoe)) {
    const edge = edgeTowards(toScreen(at));
    if (edge) drawArrow(pen, edge.tip, edge.heading, sideColours[side], 11);
  }
}

/** @type {(pen: Pen, labels: Label[], soldiers: Point[]) => void} */
export function drawEffects(pen, labels, soldiers) {
  // The newest caption gets the place nearest to its soldier, and pushes the older ones up.
  for (const effect of scene.effects.toReversed()) {
    pen.save();
    drawEffect(pen, effect, labels, soldiers);
    pen.restore();
  }
}

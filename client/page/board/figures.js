// Draws the soldiers, and asks for their numbers, health, names and what they are doing to be shown.

import { cargoOf, fullHealth, sameCell, scene } from "../scene.js";
import { itemName } from "../words.js";
import { paintBody, reachOf } from "./body.js";
import { camera, isInView, toScreen } from "./camera.js";
import { FULL_TURN, distance } from "./maths.js";
import { AT_REST } from "./poses.js";
import { disc, stroke } from "./shapes.js";
import { SpriteCache, spriteOf, stamp } from "./sprites.js";
import { tagOf, textOf } from "./text.js";
import { colours } from "./theme.js";

/** Up to so many moving soldiers are painted afresh in each frame. More are copied from a coarser set of pictures. */
const MOST_PAINTED = 16;
/** With fewer pixels to a cell, only those who matter most are named. */
const ROOM_FOR_NAMES = 16;
/** In a crowd, those nearest to the player are named. */
const MOST_NAMES = 24;
const LONGEST_NAME = 20;
/** From further away, soldiers are drawn as large as at this zoom. */
const SMALLEST_BODY = 17;

/** @type {Partial<Record<Act["action"], string>>} */
const DOINGS = {
  reload: "Reloading",
  switch: "Switching",
  throw: "Throwing",
  medicate: "Healing",
  handle: "Handling gear",
  watch: "Overwatch",
  wait: "Waiting",
};

const bodies = new SpriteCache();

/** @type {(value: number, steps: number) => number} */
const coarse = (value, steps) => Math.round(value * steps) / steps;

/**
 * Copies the nearest of a set of pictures, which is several times quicker than painting.
 * @type {(pen: Pen, body: Likeness, at: Point, zoom: number) => void}
 */
export function stampBody(pen, { side, posture, weapon, heading, motion, red, style }, at, zoom) {
  const [size, turns] = [2 ** coarse(Math.log2(zoom), 12), coarse(heading / FULL_TURN, 48)];
  const [walk, run, act] = [Math.round(motion.walk), Math.round(motion.run), motion.acts.findLast(isMain)];
  const [stride, fall] = [walk || run ? coarse(motion.stride, 8) % 1 : 0, coarse(motion.fall, 6)];
  const [recoil, flinch, dodge] = [Math.round(motion.recoil), Math.round(motion.flinch), Math.round(motion.dodge)];
  const change = motion.change && { to: motion.change.to, share: coarse(motion.change.share, 3) };
  const progress = !act || act.action === "aim" ? 0 : coarse(act.progress, 12);
  const key = `${size} ${side} ${style} ${red} ${weapon} ${posture} ${change?.to} ${change?.share}
    ${Math.round((turns - Math.floor(turns)) * 48)} ${walk}${run}${recoil}${flinch}${dodge} ${stride} ${fall} ${act?.action} ${progress}`;
  const sprite = bodies.get(key, () => {
    const acts = act ? [{ action: act.action, weight: 1, progress }] : [];
    const motion = { change, stride, walk, run, acts, recoil, flinch, dodge, fall };
    const body = { side, posture, weapon, red, style, heading: turns * FULL_TURN, motion };
    const reach = reachOf(body);
    return spriteOf(2 * reach.x * size, 2 * reach.y * size, (pen) => {
      pen.scale(size, size);
      paintBody(pen, body);
    });
  });
  stamp(pen, sprite, at);
}

/** @param {Act} act */
const isMain = ({ weight }) => weight > 0.5;

/** @param {Motion} motion */
const isStill = ({ change, walk, run, acts, recoil, flinch, dodge, fall }) =>
  !change && acts.length === 0 && walk + run + recoil + flinch + dodge + (fall % 1) === 0;

/** @type {(pen: Pen, at: Point, zoom: number, leads: boolean) => void} */
function drawSelection(pen, at, zoom, leads) {
  const radius = Math.max(zoom * 0.6, 8);
  disc(pen, at, radius, leads ? "#bfe3ff47" : "#bfe3ff24");
  pen.beginPath();
  for (let quarter = 0.13; quarter < 4; quarter += 1) {
    const from = (quarter * FULL_TURN) / 4;
    pen.moveTo(at.x + radius * Math.cos(from), at.y + radius * Math.sin(from));
    pen.arc(at.x, at.y, radius, from, from + 1.16);
  }
  stroke(pen, colours.paper, leads ? 2.2 : 1.3);
}

/** @type {(figure: Figure, anchor: Point, isNear: boolean) => Label[]} */
function labelsOf(figure, anchor, isNear) {
  const { id: soldier, name, side, red, number, health, presence, motion } = figure;
  const zoom = Math.max(camera.zoom, SMALLEST_BODY);
  const [battle, isPointedAt] = [scene.state?.battle, sameCell(figure.cell, scene.hover)];
  const [above, below] = [-zoom * 0.62 - 8, zoom * 0.36 + 7];
  const share = health / fullHealth(figure);
  const isTagged = presence === "in_sight" && (battle?.phase !== "travelling" || share < 1 || isPointedAt);
  const column = [above, below + (isTagged ? 15 : 5)].map((y) => ({ x: 0, y }));
  /** @type {Label[]} */
  const labels = [];
  // Behind him first, where his weapon is not.
  const back = Math.cos(figure.heading + camera.angle) < 0 ? 1 : -1;
  /** @type {(picture: Label["picture"], y: number) => Point[]} */
  const beside = ({ width }, y) => [back, -back].map((way) => ({ x: way * (zoom * 0.46 + width / 2), y }));
  /** @type {(kind: Label["kind"], text: string, picture: Label["picture"], offsets?: Point[]) => unknown} */
  const add = (kind, text, picture, offsets = [...column, ...beside(picture, -zoom * 0.2)]) =>
    labels.push({ kind, text, soldier, picture, anchor, offsets });
  if (presence === "last_seen") {
    const text = isPointedAt ? `${name}, last seen here` : "?";
    add("note", text, textOf(text, { size: isPointedAt ? 11 : 15, colour: "#ffc896" }));
  }
  if (presence !== "in_sight") return labels;
  if (isTagged) {
    const tag = tagOf(side, battle?.location ? null : number, share, Math.min(Math.max(zoom * 0.6, 10), 30));
    add("tag", String(number ?? ""), tag, [{ x: 0, y: below }, ...beside(tag, 4), { x: 0, y: above }]);
  }
  const act = motion.acts.findLast(({ action, progress }) => DOINGS[action] && progress < 1);
  if (act && (side === "own" || isNear)) {
    const [text, isOpenEnded] = [DOINGS[act.action] ?? "", act.action === "watch"];
    const progress = isOpenEnded ? undefined : coarse(act.progress, 16);
    const colour = isOpenEnded ? colours.watch : colours.paper;
    add("note", text, textOf(text, { size: 10, colour, plate: true, progress }));
  }
  const cargo = cargoOf(figure);
  if (cargo) add("caption", itemName(cargo), textOf(itemName(cargo), { size: 11, plate: true, edge: colours.goal }));
  const isMarked = scene.goals.some((goal) => goal.soldier === soldier);
  const matters = isPointedAt || red || isMarked || scene.selected[0] === soldier;
  if (matters || (battle?.location && isNear)) {
    const letters = [...name];
    const short = letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : name;
    const text = red ? `RED ${short}` : isMarked ? `★ ${short}` : short;
    const colour = red ? "#ff8f8a" : side === "npc" ? "#dcc4ff" : side === "own" ? "#bfe3ff" : colours.paper;
    // Anywhere but over his head, a bystander's name could be taken for a neighbour's.
    add("name", text, textOf(text, { colour }), matters ? undefined : column.slice(0, 1));
  }
  return labels;
}

/** @param {Figure} figure */
const importance = ({ side, red, cell }) => (sameCell(cell, scene.hover) ? 3 : side === "own" ? 2 : red ? 1 : 0);

/**
 * Returns where they are on the screen.
 * @type {(pen: Pen, labels: Label[]) => Point[]}
 */
export function drawFigures(pen, labels) {
  const [zoom, { angle }] = [Math.max(camera.zoom, SMALLEST_BODY), camera];
  const shown = scene.figures
    .map((figure) => ({ figure, at: toScreen(figure.at), isUp: Number(figure.presence === "in_sight") }))
    .filter(({ figure, at }) => figure.presence !== "unseen" && isInView(at));
  const isCrowded = shown.filter(({ figure }) => !isStill(figure.motion)).length > MOST_PAINTED;
  for (const { figure, at, isUp } of shown)
    if (isUp && scene.selected.includes(figure.id)) drawSelection(pen, at, zoom, scene.selected[0] === figure.id);
  for (const { figure, at } of shown.toSorted((one, other) => one.isUp - other.isUp || one.at.y - other.at.y)) {
    const { side, posture, weapon, red, motion } = figure;
    /** @type {Likeness} */
    const body = { side, posture, weapon, red, motion, heading: figure.heading + angle, style: "solid" };
    if (figure.presence === "last_seen") {
      pen.globalAlpha = 0.55;
      stampBody(pen, { ...body, motion: AT_REST, red: false, style: "memory" }, at, zoom);
      pen.globalAlpha = 1;
    } else if (isCrowded || (isStill(motion) && shown.length > MOST_PAINTED)) {
      stampBody(pen, body, at, zoom);
    } else {
      pen.save();
      pen.transform(zoom, 0, 0, zoom, at.x, at.y);
      paintBody(pen, body);
      pen.restore();
    }
  }
  const player = scene.figures.find(({ id }) => id === scene.selected[0])?.at ?? camera;
  shown
    .map((each) => ({ ...each, rank: importance(each.figure), far: distance(each.figure.at, player) }))
    .sort((one, other) => other.rank - one.rank || (one.rank ? 0 : one.far - other.far))
    .forEach(({ figure, at }, index) =>
      labels.push(...labelsOf(figure, at, index < MOST_NAMES && camera.zoom >= ROOM_FOR_NAMES)),
    );
  return shown.filter(({ isUp }) => isUp).map(({ at }) => at);
}

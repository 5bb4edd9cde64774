// Draws the plan: routes, lines of fire, waits, watches, and a ghost for each action.

import { sameCell, scene } from "../scene.js";
import { angleOf, camera, centreOf, isInView, toScreen } from "./camera.js";
import { flightAt } from "./effects.js";
import { stampBody } from "./figures.js";
import { ahead, bearing, between, distance } from "./maths.js";
import { AT_REST } from "./poses.js";
import { addLine, disc, fill, line, ring, stroke, traceArrow } from "./shapes.js";
import { textOf } from "./text.js";
import { colours, sideColours } from "./theme.js";

export const CARRIED = "#a9f0e0";

/**
 * The action whose pose a ghost takes for an order, and the most telling moment of it.
 * @type {Record<string, [Act["action"], number]>}
 */
const ACTS = {
  shoot: ["aim", 0],
  shoot_cell: ["aim", 0],
  watch: ["watch", 0],
  watch_in: ["watch", 0],
  reload: ["reload", 0.5],
  switch: ["switch", 0.5],
  throw: ["throw", 0.2],
  medicate: ["medicate", 0],
  treat: ["medicate", 0],
};
/** Any order that is not in `ACTS` or here handles items. */
const EMPTY_HANDED = ["move", "turn", "pose", "wait", "exit", "engage"];

/** @param {Cell} cell */
const onScreen = (cell) => toScreen(centreOf(cell));

/** @param {Order} order */
const targetOf = ({ cell, target }) => cell ?? scene.figures.find(({ id }) => id === target)?.cell;

/**
 * A run is a solid line with arrows, a walk a dashed one, and what does not fit in the round is dotted.
 * @param {Pen} pen
 * @param {Point[]} points
 * @param {{ steps: number, run: boolean, colour?: string }} how
 * @param {number} zoom
 */
export function drawRoute(pen, points, { steps, run, colour = sideColours.own }, zoom) {
  const [made, width] = [points.slice(0, steps + 1), Math.min(Math.max(zoom * 0.1, 2), 5)];
  for (const [part, dashes] of /** @type {[Point[], number[] | undefined][]} */ ([
    [points.slice(steps), [0.1, width * 2.4]],
    [made, run ? undefined : [width * 2.2, width * 2.4]],
  ])) {
    line(pen, part, "#081220a0", width + 2.5, dashes);
    stroke(pen, colour, width, dashes);
  }
  made.forEach((to, index) => {
    const from = made[index - 1];
    if (!run || !from || index % 2 === 1) return;
    traceArrow(pen, between(from, to, 0.6), bearing(from, to), width * 3.6);
    stroke(pen, "#081220a0", 2);
    fill(pen, colours.paper);
  });
}

/** @type {(pen: Pen, at: Point, zoom: number, colour?: string) => void} */
export function drawWatch(pen, at, zoom, colour = colours.watch) {
  disc(pen, at, zoom * 0.85, `${colour}24`);
  stroke(pen, colour, 1.5, [zoom * 0.16, zoom * 0.14]);
  const [{ x, y }, size] = [{ x: at.x, y: at.y - zoom * 0.88 }, Math.max(zoom * 0.28, 6)];
  pen.beginPath();
  pen.moveTo(x - size, y);
  pen.quadraticCurveTo(x, y - size * 1.2, x + size, y);
  pen.quadraticCurveTo(x, y + size * 1.2, x - size, y);
  stroke(pen, colours.ink, 3);
  fill(pen, colour);
  disc(pen, { x, y }, size * 0.36, colours.ink);
}

/** @type {(pen: Pen, at: Point, zoom: number) => void} */
export function drawClock(pen, at, zoom) {
  const radius = Math.max(zoom * 0.22, 5);
  disc(pen, at, radius, colours.ink);
  stroke(pen, colours.watch, 1.6);
  line(pen, [ahead(at, -Math.PI / 2, radius * 0.6), at, ahead(at, 0.4, radius * 0.5)], colours.watch, 1.4);
}

/** @type {(pen: Pen, from: Point, to: Point, colour: string) => void} */
export function drawFlight(pen, from, to, colour) {
  pen.beginPath();
  addLine(
    pen,
    Array.from({ length: 21 }, (_, step) => flightAt(from, to, step / 20)),
  );
  stroke(pen, "#081220a0", 4.5, [5, 7]);
  stroke(pen, colour, 2, [5, 7]);
}

/** @type {(pen: Pen, from: Point, to: Point, zoom: number) => void} */
function drawLineOfFire(pen, from, to, zoom) {
  const [way, gap] = [bearing(from, to), Math.min(zoom * 0.6, distance(from, to) / 3)];
  const tip = ahead(to, way, -gap);
  line(pen, [ahead(from, way, gap), tip], colours.aim, 1.6, [9, 5]);
  traceArrow(pen, tip, way, 10);
  fill(pen, colours.aim);
}

/** @type {(labels: Label[], soldier: string, anchor: Point, text: string, colour: string) => void} */
function addNote(labels, soldier, anchor, text, colour) {
  const [picture, gap] = [textOf(text, { size: 10, colour, plate: true }), camera.zoom * 0.5 + 10];
  const offsets = [-gap, gap, -gap - 17, gap + 17].map((y) => ({ x: 0, y }));
  if (isInView(anchor, 0)) labels.push({ kind: "note", text, soldier, picture, anchor, offsets });
}

/** @type {(pen: Pen, queue: Queue, soldier: Soldier, labels: Label[]) => void} */
function drawQueue(pen, { actions, carried, waits }, soldier, labels) {
  const [{ zoom }, aimed] = [camera, new Set()];
  const traveller = scene.state?.battle?.phase === "travelling" && scene.figures.find(({ id }) => id === soldier.id);
  let from = traveller ? toScreen(traveller.at) : onScreen(soldier.cell);
  for (const { order, route, steps, pose, skipped } of actions) {
    const [at, target] = [onScreen(pose.cell), targetOf(order)];
    if (route) {
      // A traveller is somewhere along his route by now, and no round cuts it short.
      const left = route.slice(traveller ? route.findIndex((cell) => sameCell(cell, traveller.cell)) + 1 : 0);
      const how = { steps: traveller ? left.length : steps, run: order.gait === "run" };
      drawRoute(pen, [from, ...left.map(onScreen)], how, zoom);
      for (const waypoint of order.waypoints ?? []) {
        disc(pen, onScreen(waypoint), Math.max(zoom * 0.13, 3), colours.ink);
        stroke(pen, sideColours.own, 2);
      }
    } else if (!skipped && ACTS[order.order]?.[0] === "watch") {
      drawWatch(pen, at, zoom);
    } else if (!skipped && order.order === "wait") {
      drawClock(pen, ahead(at, 0.75 * Math.PI, zoom * 0.65), zoom);
    } else if (!skipped && target && order.order === "throw") {
      drawFlight(pen, at, onScreen(target), colours.blast);
      disc(pen, onScreen(target), zoom * 0.2, colours.blast);
      ring(pen, onScreen(target), zoom * 0.55, colours.blast, 2, [4, 5]);
    } else if (!skipped && target && ACTS[order.order]?.[0] === "aim" && !aimed.has(`${pose.cell} ${target}`)) {
      aimed.add(`${pose.cell} ${target}`);
      drawLineOfFire(pen, at, onScreen(target), zoom);
    }
    from = at;
  }
  if (carried) {
    const points = [from, ...carried.route.map(onScreen)];
    const goal = points.at(-1) ?? from;
    if (carried.route.length > 0) {
      drawRoute(pen, points, { steps: carried.steps, run: carried.gait === "run", colour: CARRIED }, zoom);
      ring(pen, goal, zoom * 0.3, CARRIED, 2);
      addNote(labels, soldier.id, points[carried.steps] ?? goal, "Carries on", CARRIED);
    }
    if (carried.watch) {
      drawWatch(pen, goal, zoom, CARRIED);
      addNote(labels, soldier.id, goal, "Keeps watch", CARRIED);
    }
  }
  for (const { cell, start, end } of waits) {
    drawClock(pen, onScreen(cell), zoom);
    if (!scene.selected.includes(soldier.id) && !sameCell(cell, scene.hover)) continue;
    addNote(
      labels,
      soldier.id,
      onScreen(cell),
      `Waits ${(Math.max(end - start, 100) / 1000).toFixed(1)} s`,
      colours.watch,
    );
  }
}

/**
 * Such as "1, 3–5".
 * @param {number[]} numbers in order
 */
function inRuns(numbers) {
  const firsts = numbers.filter((number) => !numbers.includes(number - 1));
  const lasts = numbers.filter((number) => !numbers.includes(number + 1));
  return firsts.map((first, index) => (first === lasts[index] ? first : `${first}–${lasts[index]}`)).join(", ");
}

/** @type {(action: Action, weapon: string | null) => Likeness} */
function ghostOf({ order, pose, skipped }, weapon) {
  const handles = EMPTY_HANDED.includes(order.order) ? undefined : /** @type {const} */ (["handle", 0]);
  const [act, target] = [skipped ? undefined : (ACTS[order.order] ?? handles), targetOf(order)];
  const [moves, runs] = [order.order === "move" && !skipped, order.gait === "run"];
  const acts = act ? [{ action: act[0], weight: 1, progress: act[1] }] : [];
  const motion = { ...AT_REST, acts, stride: 0.25, walk: Number(moves && !runs), run: Number(moves && runs) };
  const aims = act && target && !sameCell(target, pose.cell);
  const heading = aims ? bearing(centreOf(pose.cell), centreOf(target)) : angleOf(pose.facing);
  return { side: "own", style: "ghost", red: false, posture: pose.posture, weapon, motion, heading };
}

/**
 * One ghost to a cell: it shows the last thing that is done there, with the numbers of all of them.
 * @param {Battle} battle
 */
function ghostsOf({ plan, soldiers }) {
  /** @type {Map<string, { cell: Cell, body: Likeness, end: number, numbers: Map<string, number[]> }>} */
  const ghosts = new Map();
  // Where soldiers share a cell, the selected one's ghost stands.
  const selectedness = (/** @type {Queue} */ { soldier }) => Number(scene.selected.includes(soldier));
  for (const { soldier, actions, weapon } of plan.toSorted((one, other) => selectedness(one) - selectedness(other))) {
    const held = soldiers.find(({ id }) => id === soldier)?.weapon ?? null;
    const switched = actions.findLastIndex(({ order, skipped }) => order.order === "switch" && !skipped);
    actions.forEach((action, index) => {
      // A deployed soldier is drawn in his place himself.
      if (action.order.order === "deploy") return;
      const [{ cell }, { end }] = [action.pose, action];
      const earlier = ghosts.get(String(cell));
      const numbers = earlier?.numbers ?? new Map();
      numbers.set(soldier, [...(numbers.get(soldier) ?? []), index + 1]);
      if (earlier && action.skipped) return;
      const body = ghostOf(action, switched >= 0 && index >= switched ? (weapon?.kind ?? null) : held);
      ghosts.set(String(cell), { cell, body, end, numbers });
    });
  }
  return [...ghosts.values()];
}

/** @type {(pen: Pen, battle: Battle, labels: Label[]) => void} */
export function drawPlan(pen, battle, labels) {
  const { zoom, angle } = camera;
  for (const queue of battle.plan) {
    const soldier = battle.soldiers.find(({ id }) => id === queue.soldier);
    pen.globalAlpha = scene.selected.includes(queue.soldier) ? 1 : 0.72;
    if (soldier) drawQueue(pen, queue, soldier, labels);
  }
  for (const { cell, body, end, numbers } of ghostsOf(battle)) {
    const [anchor, isPast] = [onScreen(cell), end <= (scene.previewMs ?? -1)];
    if (!isInView(anchor, 0.5)) continue;
    const isSelected = scene.selected.some((soldier) => numbers.has(soldier));
    const isCovered = scene.figures.some((figure) => figure.presence === "in_sight" && sameCell(figure.cell, cell));
    pen.globalAlpha = isPast ? 0.25 : isCovered ? 0.45 : isSelected ? 0.85 : 0.62;
    stampBody(pen, { ...body, heading: body.heading + angle }, anchor, zoom);
    for (const [soldier, list] of numbers) {
      const [text, edge] = [inRuns(list), scene.selected.includes(soldier) ? colours.paper : "#5d7896"];
      const picture = textOf(text, { size: 10, plate: true, edge });
      const [x, y] = [zoom * 0.32 + 1 + picture.width / 2, zoom * 0.32 + 4];
      const back = Math.cos(body.heading + angle) < 0 ? x : -x;
      const offsets = [-y, y].flatMap((y) => [back, -back].map((x) => ({ x, y })));
      labels.push({ kind: "ghost", text, soldier, picture, anchor, offsets, alpha: isPast ? 0.5 : 1 });
    }
  }
  pen.globalAlpha = 1;
}

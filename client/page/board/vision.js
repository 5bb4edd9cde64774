// What a soldier sees, by the simulation's own rule. Asking the game at each step of a film would
// leave the fog a round trip behind. A test holds this to the answers of the command `sight`.

/** @type {Record<Facing, [number, number]>} */
const HEADINGS = { E: [1, 0], SE: [1, 1], S: [0, 1], SW: [-1, 1], W: [-1, 0], NW: [-1, -1], N: [0, -1], NE: [1, -1] };
/** What hides a standing soldier from an eye in each posture. */
const HIDING = { stand: "#", crouch: "m#", prone: "sm#" };
/** Outweighs rounding, so that a cell exactly on the cone's edge is inside. */
const SLACK = 2 ** -24;

/** @typedef {(x: number, y: number) => boolean} IsOpen */

/**
 * A line that grazes a corner passes if either side of that is open.
 * @param {Cell} from
 * @param {Cell} to
 * @param {IsOpen} isOpen
 */
function isClearOnSquares([x, y], [endX, endY], isOpen) {
  const [wide, tall, right, down] = [Math.abs(endX - x), Math.abs(endY - y), Math.sign(endX - x), Math.sign(endY - y)];
  // Negative while the next border to be crossed is a vertical one.
  for (let lead = tall - wide; x !== endX || y !== endY;) {
    if (lead === 0 && !isOpen(x + right, y) && !isOpen(x, y + down)) return false;
    const before = lead;
    if (before <= 0) [x, lead] = [x + right, lead + 2 * tall];
    if (before >= 0) [y, lead] = [y + down, lead - 2 * wide];
    if ((x !== endX || y !== endY) && !isOpen(x, y)) return false;
  }
  return true;
}

/**
 * @param {Cell} cell
 * @returns {[number, number, number]} along the three axes of hexes
 */
const cubeOf = ([x, y]) => [x - (y >> 1), y, (y >> 1) - x - y];

/**
 * @param {Cell} from
 * @param {Cell} to
 */
function hexSteps(from, to) {
  const [[q, r, s], [toQ, toR, toS]] = [cubeOf(from), cubeOf(to)];
  return Math.max(Math.abs(toQ - q), Math.abs(toR - r), Math.abs(toS - s));
}

/** @type {(from: Cell, to: Cell) => number} */
const squareSteps = ([x, y], [toX, toY]) => Math.max(Math.abs(toX - x), Math.abs(toY - y));

/**
 * The line is nudged to each side, so that one along an edge passes if either hex is open.
 * @param {Cell} from
 * @param {Cell} to
 * @param {IsOpen} isOpen
 */
function isClearOnHexes(from, to, isOpen) {
  const [[fromQ, fromR, fromS], [toQ, toR, toS], steps] = [cubeOf(from), cubeOf(to), hexSteps(from, to)];
  const unit = 16 * steps;
  /** The axis rounded, and by how many parts of a unit. @type {(a: number, b: number, step: number, nudge: number) => [number, number]} */
  const along = (a, b, step, nudge) => {
    const parts = (b - a) * 16 * step + nudge;
    const whole = Math.floor(parts / unit + 0.5);
    return [a + whole, Math.abs(parts - whole * unit)];
  };
  /** @type {(step: number, side: number) => boolean} */
  const isOpenAt = (step, side) => {
    let [[q, offQ], [r, offR]] = [along(fromQ, toQ, step, side), along(fromR, toR, step, 2 * side)];
    const [s, offS] = along(fromS, toS, step, -3 * side);
    if (offQ > offR && offQ > offS) q = -r - s;
    else if (offR > offS) r = -q - s;
    return isOpen(q + (r >> 1), r);
  };
  for (let step = 1; step < steps; step += 1) if (!isOpenAt(step, 1) && !isOpenAt(step, -1)) return false;
  return true;
}

/**
 * Whether a cell is in his cone and range, or next to him.
 * @param {GameMap} map
 * @param {Pose} eye
 * @param {number} range
 * @returns {(cell: Cell) => boolean}
 */
function facedBy({ grid, cone_degrees }, { cell: from, facing }, range) {
  const [isHex, cosine] = [grid === "hex", Math.cos((cone_degrees * Math.PI) / 360)];
  // On hexes, columns count half widths, and a row then weighs three times as much.
  const [rowWeight, [right, down]] = [isHex ? 3 : 1, HEADINGS[facing]];
  const across = isHex && down === 0 ? 2 * right : right;
  const least = (cosine * Math.abs(cosine) - SLACK) * (across * across + rowWeight * down * down);
  return (cell) => {
    const [columns, y] = [cell[0] - from[0], cell[1] - from[1]];
    const x = isHex ? 2 * columns + (cell[1] & 1) - (from[1] & 1) : columns;
    const steps = isHex ? hexSteps(from, cell) : squareSteps(from, cell);
    const [ahead, span] = [across * x + rowWeight * down * y, x * x + rowWeight * y * y];
    const isNear = isHex ? steps <= range : span <= range * range;
    return steps <= 1 || (isNear && ahead * Math.abs(ahead) >= least * span);
  };
}

/**
 * The cells where he would see a standing soldier, each as its row times the width plus its column.
 * @param {GameMap} map
 * @param {Pose} eye
 * @param {{ range?: number, smoke?: Set<number> }} [air] his class's sight, and the cells that are full of smoke
 */
export function cellsSeen(map, eye, { range = map.sight_range, smoke = new Set() } = {}) {
  const { rows, width, height } = map;
  const [[eyeX, eyeY], hiding, faces] = [eye.cell, HIDING[eye.posture], facedBy(map, eye, range)];
  /** @type {IsOpen} */
  const isOpen = (x, y) => !hiding.includes(rows[y]?.[x] ?? "#");
  /** @type {IsOpen} */
  const isFresh = (x, y) => x < 0 || x >= width || !smoke.has(y * width + x);
  const [isClear, steps] = map.grid === "hex" ? [isClearOnHexes, hexSteps] : [isClearOnSquares, squareSteps];
  /** Neighbours see each other in any smoke. @param {Cell} cell */
  const showsThrough = (cell) =>
    smoke.size === 0 ||
    steps(eye.cell, cell) <= 1 ||
    (isFresh(eyeX, eyeY) && isFresh(...cell) && isClear(eye.cell, cell, isFresh));
  /** @type {Set<number>} */
  const seen = new Set();
  for (let y = Math.max(eyeY - range, 0); y <= Math.min(eyeY + range, height - 1); y += 1)
    for (let x = Math.max(eyeX - range, 0); x <= Math.min(eyeX + range, width - 1); x += 1)
      if (faces([x, y]) && isClear(eye.cell, [x, y], isOpen) && showsThrough([x, y])) seen.add(y * width + x);
  return seen;
}

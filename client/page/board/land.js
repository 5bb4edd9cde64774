// A map read as a place: which cells touch, what each obstacle is, and where the rooms and tracks are.

import { scatter, turn } from "./maths.js";
import { sceneryOf } from "./sceneries.js";
import { rowsWith } from "./surroundings.js";

export const HEX_ROW = Math.sqrt(3) / 2;

/** Clockwise. The edge from each corner to the next faces the neighbour with the same index. */
const CORNERS = {
  square: [0, 1, 2, 3].map((index) => turn({ x: 0.5, y: -0.5 }, (index * Math.PI) / 2)),
  hex: [0, 1, 2, 3, 4, 5].map((index) => turn({ x: 0.5, y: -0.5 / Math.sqrt(3) }, (index * Math.PI) / 3)),
};
/** A room's least and most cells from wall to wall, and the share of its outline that must be built. */
const [LEAST_ROOM, MOST_ROOM, ROOM_BUILT] = [4, 11, 0.6];
/** Rooms are looked for in blocks of so many cells each way, as those come into view. */
const BLOCK = 32;
const MOST_TRACKS = 8;
const LONGEST_BRIDGE = 6;

export class Land {
  /** @type {Map<number, Box[]>} */
  #rooms = new Map();

  /** @param {GameMap} map */
  constructor(map) {
    this.map = map;
    this.hex = map.grid === "hex";
    this.rowHeight = this.hex ? HEX_ROW : 1;
    this.corners = CORNERS[map.grid];
    this.scenery = sceneryOf(map.name);
    this.exits = new Set(map.exits.map(({ cell: [column, row] }) => row * map.width + column));
    /** On the plane. @type {Box} */
    this.bounds = {
      left: -0.5,
      top: this.hex ? -0.58 : -0.5,
      right: map.width - (this.hex ? 0 : 0.5),
      bottom: (map.height - 1) * this.rowHeight + (this.hex ? 0.58 : 0.5),
    };
    this.middle = this.centre(map.width >> 1, map.height >> 1);
    /** For each place that can be reached, the middle of the exits to it. */
    this.gates = [...new Set(map.exits.map(({ to }) => to))].map((to) => {
      const cells = map.exits.filter((exit) => exit.to === to).map(({ cell }) => cell);
      return { to, at: this.centre(...(cells[cells.length >> 1] ?? [0, 0])) };
    });
    /** Whether the map's left and right sides are mostly water, which then goes on beyond them. */
    this.shores = [0, map.width - 1].map(
      (column) => map.rows.filter((_, row) => this.look(column, row) === "water").length > map.height / 2,
    );
    /** Each leads from here to the middle. */
    this.tracks = this.gates.slice(0, MOST_TRACKS).map(({ at }) => at);
  }

  /**
   * Empty beyond the map.
   * @param {number} column
   * @param {number} row
   */
  ground(column, row) {
    return this.map.rows[row]?.[column] ?? "";
  }

  /**
   * @param {number} column
   * @param {number} row
   */
  centre(column, row) {
    return { x: column + (this.hex ? (row & 1) / 2 : 0), y: row * this.rowHeight };
  }

  /**
   * The cells that share an edge with one, clockwise from the east.
   * @param {number} x
   * @param {number} y
   * @returns {Cell[]}
   */
  around(x, y) {
    const east = x + (y & 1);
    // prettier-ignore
    return this.hex
      ? [[x + 1, y], [east, y + 1], [east - 1, y + 1], [x - 1, y], [east - 1, y - 1], [east, y - 1]]
      : [[x + 1, y], [x, y + 1], [x - 1, y], [x, y - 1]];
  }

  /**
   * @param {Point} at
   * @returns {Point[]} a cell's corners on the plane
   */
  outline(at, size = 1) {
    return this.corners.map(({ x, y }) => ({ x: at.x + x * size, y: at.y + y * size }));
  }

  /**
   * The columns and rows, on the map or beyond it, that cover a box of the turned plane.
   * @param {Box} box
   * @param {number} angle
   * @returns {Box} with `right` and `bottom` included
   */
  span({ left, top, right, bottom }, angle) {
    const points = [left, right].flatMap((x) => [top, bottom].map((y) => turn({ x, y }, -angle)));
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y / this.rowHeight)];
    return {
      left: Math.floor(Math.min(...xs)) - 2,
      top: Math.floor(Math.min(...ys)) - 1,
      right: Math.ceil(Math.max(...xs)) + 1,
      bottom: Math.ceil(Math.max(...ys)) + 1,
    };
  }

  /**
   * The cells of the map whose pictures can reach into a box of the turned plane, from the back to the front.
   * @param {Box} box
   * @param {number} angle
   */
  spots(box, angle) {
    const [{ left, top, right, bottom }, reach] = [this.span(box, angle), 1.2];
    /** @type {Spot[]} */
    const spots = [];
    for (let row = Math.max(top, 0); row <= Math.min(bottom, this.map.height - 1); row += 1) {
      for (let column = Math.max(left, 0); column <= Math.min(right, this.map.width - 1); column += 1) {
        const at = this.centre(column, row);
        const { x, y } = turn(at, angle);
        if (x > box.left - reach && x < box.right + reach && y > box.top - reach && y < box.bottom + reach)
          spots.push({ column, row, ground: this.ground(column, row), at, turned: { x, y } });
      }
    }
    return spots.sort((one, other) => one.turned.y - other.turned.y);
  }

  /**
   * @param {number} column
   * @param {number} row
   * @returns {Look | "water" | undefined}
   */
  look(column, row) {
    const [ground, { high, medium, small }] = [this.ground(column, row), this.scenery];
    if (ground === "." || ground === "") return undefined;
    if (ground === "s" && this.#isPond(column, row)) return "water";
    if (ground === "m" && high.includes("wall") && this.#isInWall(column, row)) return "sill";
    const looks = ground === "s" ? small : ground === "m" ? medium : high;
    // Neighbours are mostly of a kind.
    return looks[Math.floor(scatter(column >> 2, row >> 2, 1) * looks.length)];
  }

  /** @type {(column: number, row: number) => boolean} */
  #isInWall(column, row) {
    const isWall = (/** @type {number} */ right, /** @type {number} */ down) =>
      this.ground(column + right, row + down) === "#";
    return (isWall(-1, 0) && isWall(1, 0)) || (isWall(0, -1) && isWall(0, 1));
  }

  /** @type {(column: number, row: number) => boolean} */
  #isPond(column, row) {
    const { pond } = this.scenery;
    if (pond === null) return false;
    /** @type {Cell[]} */
    const found = [[column, row]];
    for (const cell of found) {
      if (found.length >= pond) return true;
      for (const [x, y] of this.around(...cell))
        if (this.ground(x, y) === "s" && !found.some((each) => each[0] === x && each[1] === y)) found.push([x, y]);
    }
    return false;
  }

  /** @type {(column: number, row: number) => boolean} */
  isBridge(column, row) {
    if (!this.scenery.bridges || this.ground(column, row) !== ".") return false;
    /** @type {(right: number, down: number) => number} */
    const toWater = (right, down) => {
      let far = 1;
      while (far <= LONGEST_BRIDGE && this.ground(column + far * right, row + far * down) === ".") far += 1;
      return this.look(column + far * right, row + far * down) === "water" ? far : Infinity;
    };
    return Math.min(toWater(0, -1) + toWater(0, 1), toWater(-1, 0) + toWater(1, 0)) <= LONGEST_BRIDGE + 1;
  }

  /** @type {(column: number, row: number) => boolean} */
  isIndoors(column, row) {
    const [across, down] = [Math.floor(column / BLOCK), Math.floor(row / BLOCK)];
    const key = down * this.map.width + across;
    const rooms = this.#rooms.get(key) ?? this.#roomsNear(across * BLOCK, down * BLOCK);
    this.#rooms.set(key, rooms);
    return rooms.some(({ left, top, right, bottom }) => column > left && column < right && row > top && row < bottom);
  }

  /** @type {(left: number, top: number) => Box[]} */
  #roomsNear(left, top) {
    const rooms = [];
    for (let row = top - MOST_ROOM; row < top + BLOCK; row += 1) {
      for (let column = left - MOST_ROOM; column < left + BLOCK; column += 1) {
        const isCorner =
          this.#isBuilt(column, row) && !this.#isBuilt(column - 1, row) && !this.#isBuilt(column, row - 1);
        const room = isCorner && this.look(column, row) !== "water" && this.#roomFrom(column, row);
        if (room) rooms.push(room);
      }
    }
    return rooms;
  }

  /** @type {(column: number, row: number) => boolean} */
  #isBuilt(column, row) {
    const ground = this.ground(column, row);
    return ground !== "." && ground !== "";
  }

  /**
   * The rectangle with this top left corner that has the most wall beyond what a room needs, if any has.
   * @type {(left: number, top: number) => Box | undefined}
   */
  #roomFrom(left, top) {
    let [best, room] = [0, /** @type {Box | undefined} */ (undefined)];
    /** @type {(column: number, row: number) => number} */
    const masonry = (column, row) => (this.ground(column, row) === "#" ? 1 : this.#isBuilt(column, row) ? 0.5 : 0);
    for (let right = left + LEAST_ROOM; right <= left + MOST_ROOM; right += 1) {
      if (!this.#isBuilt(right, top)) continue;
      for (let bottom = top + LEAST_ROOM; bottom <= top + MOST_ROOM; bottom += 1) {
        if (!this.#isBuilt(left, bottom) || !this.#isBuilt(right, bottom)) continue;
        let built = 0;
        for (let x = left; x < right; x += 1) built += masonry(x, top) + masonry(x + 1, bottom);
        for (let y = top; y < bottom; y += 1) built += masonry(left, y + 1) + masonry(right, y);
        const surplus = built - ROOM_BUILT * 2 * (right - left + bottom - top);
        if (surplus > best) [best, room] = [surplus, { left, top, right, bottom }];
      }
    }
    return room;
  }
}

/** @type {{ map: GameMap, land: Land } | undefined} */
let latest;

/**
 * A map that is sent again unchanged gives the same land, so that nothing is painted anew. Doors are
 * no part of the land, for the same reason.
 * @param {GameMap} map
 */
export function landOf(map) {
  if (latest?.map === map) return latest.land;
  /** @param {GameMap} map */
  const summary = ({ name, grid, rows, exits }) => JSON.stringify([name, grid, rows, exits]);
  const doors = map.fixtures.filter(({ kind }) => kind === "door");
  const bare = {
    ...map,
    rows: rowsWith(
      map.rows,
      doors.map(({ cell }) => [cell, "."]),
    ),
  };
  latest = { map, land: latest && summary(latest.land.map) === summary(bare) ? latest.land : new Land(bare) };
  return latest.land;
}

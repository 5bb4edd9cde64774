// Doors, damage, smoke and scores at the moment that is shown, and the map that goes with them.

import { scene } from "../scene.js";
import { lengthOf } from "./film.js";

/** @type {Record<Ground, string>} */
const SYMBOLS = { free: ".", small: "s", medium: "m", high: "#" };

/** @type {{ of: GameMap, key: string, map: GameMap } | undefined} */
let latest;

/**
 * @param {Film} film
 * @param {number} now
 * @returns {Surroundings}
 */
export function surroundingsAt(film, now) {
  // Points come as the round ends, which can be long after all that there is to see.
  const isOver = now >= lengthOf(film);
  const fixtures = new Map(film.fixtures.map((fixture) => [String(fixture.cell), fixture]));
  const [hazards, scores] = [[...film.hazards], structuredClone(film.scores)];
  for (const { ms, fixture, hazard, team, points = 0 } of film.events) {
    if (ms > now && !(isOver && points > 0)) continue;
    if (fixture) fixtures.set(String(fixture.cell), fixture);
    if (hazard) hazards.push(hazard);
    const score = points > 0 && scores.find((each) => each.team === team);
    if (score) score.points += points;
  }
  return { fixtures: [...fixtures.values()], hazards: hazards.filter(({ ends }) => ends > now), scores, ms: now };
}

/**
 * @param {string[]} rows
 * @param {[Cell, string][]} changes
 */
export function rowsWith(rows, changes) {
  const changed = [...rows];
  for (const [[x, y], symbol] of changes) {
    const row = changed[y] ?? "";
    if (row[x] && row[x] !== symbol) changed[y] = row.slice(0, x) + symbol + row.slice(x + 1);
  }
  return changed;
}

/**
 * The same object comes back for as long as no door has moved and nothing has given way.
 * @param {GameMap} of
 */
export function mapAsShown(of) {
  const { fixtures } = scene.surroundings;
  if (fixtures.length === 0) return of;
  const key = fixtures.map(({ cell, kind, ground }) => `${cell}${kind}${ground}`).join();
  if (latest?.of !== of || latest.key !== key) {
    const rows = rowsWith(
      of.rows,
      fixtures.map(({ cell, ground }) => [cell, SYMBOLS[ground]]),
    );
    latest = { of, key, map: { ...of, rows, fixtures } };
  }
  return latest.map;
}

/**
 * Each cell as its row times the width plus its column.
 * @param {GameMap} map
 * @param {Hazard[]} hazards
 */
export const smokeOf = ({ width }, hazards) =>
  new Set(hazards.flatMap(({ cells }) => cells.map(([x, y]) => y * width + x)));

// The board alone, with no game behind it: the page's files from a folder, and scenes that are made up.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";

const PAGE = `<!doctype html><link rel="icon" href="data:," /><body style="margin: 0; overflow: hidden">
  <canvas id="board" style="position: fixed; width: 100%; height: 100%"></canvas>
  <canvas id="minimap" style="position: fixed; right: 8px; top: 8px; width: 190px; height: 96px"></canvas>`;

/** Serves the scripts of a page's folder, and an empty board at `/`. */
export async function serveStage(folder = join(import.meta.dirname, "../../page")) {
  const server = createServer(async ({ url }, response) => {
    const { pathname } = new URL(url, "http://stage");
    const body = pathname === "/" ? PAGE : await readFile(join(folder, pathname)).catch(() => null);
    response.writeHead(body ? 200 : 404, { "content-type": pathname === "/" ? "text/html" : "text/javascript" });
    response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}/`, close: () => server.close().closeAllConnections() };
}

export const mapOf = (name, rows, more = {}) => ({
  ...{ name, rows, grid: "square", width: rows[0].length, height: rows.length },
  ...{ exits: [], fixtures: [], city: false, full_health: 100, items: {}, ...more },
});

export const soldierOf = (id, cell, more = {}) => ({
  ...{ id, cell, name: id, team: "1", side: "own", number: null, player: null, presence: "in_sight" },
  ...{ facing: "E", posture: "stand", health: 100, weapon: "rifle", red: false, ...more },
});

export const actionOf = (order, cell, more = {}) => ({
  ...{ order, pose: { cell, facing: "E", posture: "stand" } },
  ...{ start: 0, end: 1000, points: 0, route: null, steps: 0, skipped: null, ...more },
});

export const queueOf = (soldier, actions, more = {}) => ({
  ...{ soldier, actions, weapon: null, carried: null, waits: [], ...more },
});

export const battleOf = (soldiers, more = {}) => ({
  ...{
    soldiers,
    place: "stage",
    phase: "planning",
    location: false,
    hospital: null,
    deployment: [],
    piles: [],
    plan: [],
    ...more,
  },
});

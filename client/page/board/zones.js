// The zones that objectives name, and the one that soldiers are deployed in.

import { scene } from "../scene.js";
import { titleOf } from "../words.js";
import { isInView, toScreen } from "./camera.js";
import { between } from "./maths.js";
import { addLine, addPolygon, fill } from "./shapes.js";
import { textOf } from "./text.js";
import { colours, sideColours } from "./theme.js";

/** @typedef {{ title: string, cells: Cell[], colour: string }} ShownZone */

/**
 * Each once. One that only his enemies play for is in their colour.
 * @returns {ShownZone[]}
 */
export function zonesShown() {
  const battle = scene.state?.replay ? null : scene.state?.battle;
  /** @type {Map<string, ShownZone>} */
  const zones = new Map();
  for (const { team, areas, source } of scene.goals) {
    const isOwn = !battle || team === battle.team;
    for (const { name, cells } of source ? [...areas, source] : areas)
      if (isOwn || !zones.has(name))
        zones.set(name, { title: titleOf(name), cells, colour: isOwn ? colours.goal : sideColours.enemy });
  }
  const cells = (!scene.showing && battle?.deployment) || [];
  return [...(cells.length > 0 ? [{ title: "Deploy here", cells, colour: sideColours.own }] : []), ...zones.values()];
}

/** @type {(pen: Pen, land: Lens["land"], zone: Omit<ShownZone, "title">, place: (point: Point) => Point) => void} */
export function paintZone(pen, land, { cells, colour }, place) {
  const [inside, border] = [new Set(cells.map(String)), new Path2D()];
  pen.beginPath();
  for (const cell of cells) {
    const corners = land.outline(land.centre(...cell)).map(place);
    addPolygon(pen, corners);
    land.around(...cell).forEach((neighbour, edge) => {
      // An obstacle within a zone gets no border.
      if (!inside.has(String(neighbour)) && [".", ""].includes(land.ground(...neighbour)))
        addLine(border, [...corners, ...corners].slice(edge, edge + 2));
    });
  }
  fill(pen, `${colour}24`);
  Object.assign(pen, { strokeStyle: colour, lineWidth: 2 });
  pen.stroke(border);
}

/** @type {(pen: Pen, land: Lens["land"], labels: Label[]) => void} */
export function drawZones(pen, land, labels) {
  for (const { title: text, cells, colour } of zonesShown()) {
    const centres = cells.map((cell) => toScreen(land.centre(...cell)));
    const shown = centres.filter((at) => isInView(at, 0));
    if (shown.length === 0) continue;
    paintZone(pen, land, { cells, colour }, toScreen);
    const anchor = shown.reduce((middle, at, index) => between(middle, at, 1 / (index + 1)));
    const [picture, offsets] = [
      textOf(text, { size: 12, plate: true, edge: colour }),
      [0, -28, 28].map((y) => ({ x: 0, y })),
    ];
    labels.push({ kind: "place", text, picture, anchor, offsets });
  }
}

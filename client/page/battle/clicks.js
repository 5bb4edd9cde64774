// What a click on a cell means.

import { changed, isFoe, mayOrder, sameCell, scene } from "../scene.js";
import { choose, give, plan, select } from "./actions.js";

/** Whether the last click sent someone walking. Only then does a second one mean anything: run. */
let walked = false;

/**
 * @param {Cell} cell
 * @param {boolean} running
 */
function go(cell, running) {
  const long = scene.long && scene.state?.battle?.phase === "planning";
  const engage = scene.engage ? scene.fireMode : null;
  void plan("go", { soldiers: scene.selected, cell, gait: running ? "run" : "walk", long, engage });
}

/**
 * @param {Cell} cell
 * @param {{ double: boolean, shift: boolean }} how
 */
export function click(cell, { double, shift }) {
  const [{ tool, selected: soldiers, fireMode: mode }, battle] = [scene, scene.state?.battle];
  if (double) return void (walked && go(cell, true));
  walked = false;
  if (scene.drawer) return choose({ drawer: "" });
  if (!battle || scene.state?.replay) return;
  const [soldier, isHere] = [soldiers[0], (/** @type {{ cell: Cell }} */ thing) => sameCell(thing.cell, cell)];
  const living = scene.figures.filter(({ presence }) => presence === "in_sight");
  // In the forecast, a comrade is not where he is drawn.
  const there = living.find((figure) => isHere(figure) && (scene.previewMs === null || figure.side !== "own"));
  const isExit = scene.map?.exits.some(isHere);
  const treats = tool === "interact" && battle.limits.first_aid && there?.id !== soldier;
  if (there?.side === "own" && tool !== "throw" && !isExit && !treats) return select(there.id, shift);
  if (there && isFoe(there) && tool === "move" && battle.location) return choose({ inspected: there.id });
  if (!mayOrder()) return;
  // These modes last for one click.
  if (tool === "turn" || tool === "interact" || tool === "throw") scene.tool = "move";
  if (scene.inspected) scene.inspected = "";
  changed();
  if (tool === "turn") return void plan("face", { soldiers, cell });
  if (tool === "interact") return void plan("interact", { soldier, cell, mode });
  if (tool === "throw") return void give({ order: "throw", item: scene.grenade, cell }, soldiers.slice(0, 1));
  if (there && isFoe(there)) return void give({ order: "shoot", target: there.id, mode });
  if (tool === "shoot") return void give({ order: "shoot_cell", cell, mode });
  if (isExit) return void plan("take_exit", { soldier, cell });
  if (battle.location && battle.piles.some(isHere)) return void plan("search", { soldier, cell });
  walked = true;
  go(cell, scene.run);
}

/** @param {Cell} cell */
export function rightClick(cell) {
  const { selected: soldiers, fireMode: mode, state } = scene;
  if (scene.tool === "throw") return choose({ tool: "move" });
  void (state?.battle?.location
    ? plan("interact", { soldier: soldiers[0], cell, mode })
    : plan("face", { soldiers, cell }));
}

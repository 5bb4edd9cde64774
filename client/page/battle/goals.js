// The objectives and the scores. During a film they follow it.

import { centreOf, lookAt } from "../board/camera.js";
import { button, fill, make, meter } from "../dom.js";
import { modeCalled, sideName } from "../lobby/parts.js";
import { cargoOf, scene } from "../scene.js";
import { count } from "../words.js";

/** @param {string} team */
function sideOf(team) {
  const { battle, replay } = scene.state ?? {};
  const name =
    replay?.teams.find((each) => each.team === team)?.name ?? sideName(modeCalled(battle?.place ?? ""), team);
  const isOwn = team === (replay ? scene.figures.find(({ side }) => side === "own")?.team : battle?.team);
  return { name: isOwn && !replay && !battle?.vantage ? "Your side" : name, look: isOwn ? "own" : "enemy" };
}

/** @param {Goal} goal */
function goalRow({ text, areas, source, soldier, item, points, to_win, last_round }) {
  const known = scene.figures.find(({ id, presence }) => id === soldier && presence !== "unseen");
  const carrier = item && scene.figures.find((figure) => cargoOf(figure) === item);
  const cells = ((!carrier && source) || areas[0])?.cells ?? [];
  const cell = known?.cell ?? cells[cells.length >> 1];
  const round = scene.showing?.round ?? Math.max(scene.state?.battle?.round ?? 1, 1);
  const left =
    last_round !== null && last_round >= round && make("div.dim", `${count(last_round - round + 1, "round")} left`);
  // The state is ahead of a film, and must not give its end away.
  const progress = !scene.showing && points !== null && !!to_win && meter(Math.min(points / to_win, 1));
  const look = () => cell && lookAt(centreOf(cell));
  return button([text, left, carrier && make("div.good", `${carrier.name} has it`), progress], look, {
    kind: "goal",
    title: cell && "Show where",
  });
}

export function showGoals() {
  const [{ goals }, { scores }] = [scene, scene.surroundings];
  const teams = [...new Set([...goals, ...scores].map(({ team }) => team))];
  teams.sort((one, other) => sideOf(other).look.localeCompare(sideOf(one).look));
  const hasPoints = goals.some(({ to_win }) => to_win) || scores.some(({ points }) => points > 0);
  const pointsOf = (/** @type {string} */ team) =>
    hasPoints && scores.find((score) => score.team === team)?.points.toString();
  const sections = teams.flatMap((team) => [
    make(
      "div.row",
      make(`i.dot.${sideOf(team).look}`),
      make("strong.grow", sideOf(team).name),
      make("b", pointsOf(team)),
    ),
    ...goals.filter((goal) => goal.team === team).map(goalRow),
  ]);
  fill("goals", ...sections);
  fill("score", ...teams.map((team) => pointsOf(team) && make(`b.${sideOf(team).look}`, pointsOf(team))));
}

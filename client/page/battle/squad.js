// The squad, or every soldier for one who only watches. During a film they follow it.

import { button, fill, make, meter } from "../dom.js";
import { fullHealth, isDeploying, scene } from "../scene.js";
import { countsPoints, itemName, price } from "../words.js";
import { choose, selectAll, turnTo } from "./actions.js";
import { spentBy } from "./plan.js";

/** A replay of a crowd lists no more. */
const MOST_LISTED = 48;

/** @param {Soldier} soldier */
function occupation({ id, presence, weapon }) {
  const queue = scene.showing ? undefined : scene.state?.battle?.plan.find(({ soldier }) => soldier === id);
  if (presence === "dead") return scene.state?.battle?.resigned && !scene.state.replay ? "Out" : "Fallen";
  if (queue && isDeploying()) return queue.actions.length > 0 ? "Placed" : "Stays";
  if (queue?.carried) return queue.carried.route.length > 0 ? "On his way" : "On watch";
  if (queue?.actions.length) return price(spentBy(queue));
  return queue && scene.state?.battle?.phase === "planning"
    ? countsPoints()
      ? "0 AP"
      : "No orders"
    : weapon
      ? itemName(weapon)
      : "";
}

/** @param {Soldier} soldier */
function member(soldier) {
  const { id, number, name, health, presence, side } = soldier;
  const isAlive = presence !== "dead";
  const facts = make(
    "span.facts",
    make("span.row", make("span.grow", name), make("small", occupation(soldier))),
    meter((isAlive ? health : 0) / fullHealth(soldier)),
  );
  return button([make("b.number", `${number ?? "•"}`), " ", facts], (event) => turnTo(soldier, event.shiftKey), {
    kind: `member.${side}${isAlive ? "" : ".fallen"}`,
    pressed: !scene.state?.replay && !scene.state?.battle?.vantage && isAlive && scene.selected.includes(id),
  });
}

/** @param {Soldier[]} soldiers */
function showEveryone(soldiers) {
  const known = soldiers.filter(({ presence }) => presence !== "unseen").slice(0, MOST_LISTED);
  known.sort((one, other) => Number(one.seat) - Number(other.seat) || (one.number ?? 0) - (other.number ?? 0));
  const rows = known.flatMap((soldier, index) => [
    !!soldier.player && soldier.seat !== known[index - 1]?.seat && make("h2.grow", soldier.player),
    member(soldier),
  ]);
  fill("squad-list", ...rows);
}

export function showSquad() {
  if (scene.state?.replay) return showEveryone(scene.figures);
  const soldiers = scene.showing ? scene.figures : (scene.state?.battle?.soldiers ?? []);
  if (scene.state?.battle?.vantage) return showEveryone(soldiers);
  const squad = soldiers.filter(({ side }) => side === "own");
  if (scene.state?.battle?.location) return fill("squad-list");
  const several = { title: "Shift-click, or drag a box", pressed: scene.adding };
  const groupButtons = [
    button("All", selectAll, { title: "A" }),
    button("Several", () => choose({ adding: !scene.adding }), several),
  ];
  fill("squad-list", ...squad.map(member), squad.length > 1 && make("div.row.tight", ...groupButtons));
}

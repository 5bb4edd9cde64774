// What can be told of someone in sight.

import { button, fill, make } from "../dom.js";
import { fullHealth, isFoe, mayOrder, scene } from "../scene.js";
import { itemName } from "../words.js";
import { choose, give } from "./actions.js";

const CONDITIONS = ["Near death", "Badly hurt", "Hurt", "Barely hurt, if at all"];

/** @param {Battle} battle */
export function showInspected({ soldiers }) {
  const soldier = scene.showing ? undefined : soldiers.find((each) => each.id === scene.inspected && isFoe(each));
  if (!soldier) return fill("popup");
  const { id, name, side, red, health, weapon, armor } = soldier;
  const quarter = Math.ceil((4 * health) / fullHealth(soldier));
  const facts = [
    `${side === "npc" ? "Not a player" : "Player"}, ${red ? "RED" : "not RED"}`,
    CONDITIONS[quarter - 1],
    `Weapon: ${weapon ? itemName(weapon) : "none"}`,
    `Armor: ${armor?.map(itemName).join(", ") || "none"}`,
  ];
  const close = () => choose({ inspected: "" });
  const attack = () => give({ order: "shoot", target: id, mode: scene.fireMode }).then(close);
  fill(
    "popup",
    make("strong", name),
    ...facts.map((fact) => make("p", fact)),
    make(
      "div.row.tight",
      mayOrder() && !scene.map?.city && button("Attack", attack, { kind: "danger" }),
      button("Close", close),
    ),
  );
}

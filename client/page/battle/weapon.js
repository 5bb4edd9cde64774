// The selected soldier's panel: his health, his weapon and his belt.

import { button, capital, fill, make, meter } from "../dom.js";
import { fullHealth, isDeploying, leader, leadersQueue, mayOrder, scene } from "../scene.js";
import { itemName, postureName, price } from "../words.js";
import { choose, give } from "./actions.js";

/** A larger magazine is shown as a number only. */
const MOST_PIPS = 30;
const POSTURES = { stand: "standing", crouch: "crouching", sit: "sitting", prone: "lying" };

/** @param {Queue} queue */
function weaponSection({ weapon, cartridges }) {
  const disabled = !mayOrder() || isDeploying();
  const isMelee = weapon?.magazine === 0;
  const modes = (isMelee ? [] : (weapon?.modes ?? [])).map((each) =>
    button([capital(each.mode), make("small", price(each))], () => choose({ fireMode: each.mode }), {
      kind: "mode",
      pressed: each.mode === scene.fireMode,
    }),
  );
  const size = weapon && weapon.magazine <= MOST_PIPS ? weapon.magazine : 0;
  const pips = Array.from({ length: size }, (_, index) => make(index < cartridges ? "i.full" : "i"));
  return [
    make(
      "div.row.held",
      make("strong.grow", weapon ? itemName(weapon.kind) : "Unarmed"),
      weapon && !isMelee && `${cartridges} / ${weapon.magazine}`,
    ),
    make("div.pips", ...pips),
    make("div.row.tight", ...modes),
    make(
      "div.row.tight",
      button("Reload", () => give({ order: "reload" }), { title: "R", disabled }),
      button("Switch", () => give({ order: "switch" }), { title: "X", disabled }),
    ),
  ];
}

/** @param {Item[]} items */
function beltSection(items) {
  const belt = items.filter(({ slot }) => typeof slot === "object" && slot?.belt !== undefined);
  const kinds = [...new Set(belt.map(({ kind }) => kind))].map((kind) => belt.filter((item) => item.kind === kind));
  return kinds.map(([item, ...more]) => {
    if (!item) return undefined;
    const name = `${itemName(item.kind).toLowerCase()}${more.length > 0 ? ` ×${more.length + 1}` : ""}`;
    const disabled = !mayOrder() || isDeploying();
    const [aim, heal] = [
      () => choose({ tool: "throw", grenade: item.id }),
      () => give({ order: "medicate", item: item.id }, scene.selected.slice(0, 1)),
    ];
    const pressed = scene.tool === "throw" && scene.grenade === item.id;
    const use =
      item.class === "grenade"
        ? button(`Throw ${name}`, aim, { pressed, disabled })
        : button(`Use ${name}`, heal, { disabled });
    const treats = item.class === "medicine" && scene.state?.battle?.limits.first_aid;
    const treat = () => choose({ tool: "interact" });
    return make("div.row.tight", use, treats && button("Treat", treat, { title: "Then click a comrade", disabled }));
  });
}

/** @param {Battle} battle */
export function showWeapon(battle) {
  const soldier = scene.showing ? scene.figures.find(({ id }) => id === scene.selected[0]) : leader();
  const queue = scene.showing ? undefined : leadersQueue();
  if (!soldier) return fill("gear");
  const { name, red, posture, presence, stats, weapon } = soldier;
  const health = presence === "dead" ? 0 : soldier.health;
  const items = battle.phase === "travelling" ? soldier.items : queue?.gear.items;
  fill(
    "gear",
    make(
      "div.row",
      red && make("span.badge", "RED "),
      make("strong.grow", name, make("small", ` ${POSTURES[postureName(posture)]}`)),
      `♥ ${health}`,
    ),
    meter(health / fullHealth(soldier)),
    soldier.class &&
      make(
        "p",
        make("small", `${soldier.class.name} · Sight ${soldier.class.sight_range} · Pace ${soldier.class.pace}%`),
      ),
    stats && make("p", make("small", `Agility ${stats.agility} · Endurance ${stats.endurance}`)),
    ...(queue ? weaponSection(queue) : [make("div.row.held", make("strong", weapon ? itemName(weapon) : "Unarmed"))]),
    ...beltSection(queue ? (items ?? []) : []),
  );
}

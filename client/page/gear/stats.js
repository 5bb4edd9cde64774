// An item's numbers, in a player's words.

import { capital, make, meter } from "../dom.js";
import { scene } from "../scene.js";
import { count, itemName, price, seconds } from "../words.js";

/** Below this share of its durability, an item is shown as nearly worn out. */
const WORN = 0.26;

/** @param {Item} item */
const kindOf = (item) => scene.map?.items[item.kind ?? ""];

/**
 * The one number that a list has room for.
 * @param {Item} item
 */
export function headline(item) {
  const kind = kindOf(item);
  if (kind?.durability && item.durability === 0) return "Worn out";
  if (kind?.magazine) return `${item.cartridges} / ${kind.magazine} loaded`;
  if (kind?.cartridges) return `${item.cartridges} / ${kind.cartridges}`;
  if (kind?.zone) return `Stops ${kind.protection}%`;
  if (kind?.heals) return `Heals ${kind.heals}`;
  return kind?.damage ? `${kind.damage} damage` : "";
}

/**
 * A bar of its durability, if it has any.
 * @param {Item} item
 */
export function wear(item) {
  const full = kindOf(item)?.durability;
  if (!full) return undefined;
  const bar = meter(Math.min(item.durability / full, 1));
  bar.classList.toggle("worn", item.durability / full < WORN);
  return bar;
}

/**
 * @param {Item} item
 * @param {ItemKind} kind
 * @returns {Record<string, string>}
 */
function numbers(item, kind) {
  const left = `${item.durability} of ${count(kind.durability ?? 0, kind.zone ? "hit" : "shot")}`;
  switch (kind.class) {
    case "weapon":
      return {
        Damage: `${kind.damage}${kind.pellets ? ` × ${kind.pellets} pellets` : ""}`,
        Accuracy: `${kind.accuracy}%`,
        ...(!!kind.magazine && { "Best range": count(kind.range ?? 0, "cell") }),
        ...(!!kind.max_range && { Reach: count(kind.max_range, "cell") }),
        ...(!!kind.magazine && {
          Magazine: `${item.cartridges} of ${kind.magazine}`,
          Takes: itemName(kind.ammunition),
        }),
        Durability: left,
      };
    case "armor":
      return { Covers: capital(kind.zone ?? ""), Stops: `${kind.protection}% of damage`, Durability: left };
    case "ammunition": {
      const guns = Object.values(scene.map?.items ?? {}).filter(({ ammunition }) => ammunition === item.kind);
      const fits = guns.map(({ title }) => title).join(", ");
      return { Cartridges: `${item.cartridges} of ${kind.cartridges}`, Fits: fits || "No weapon" };
    }
    case "grenade":
      return {
        ...(!!kind.damage && { Damage: `${kind.damage}` }),
        Blast: count(kind.radius ?? 0, "cell"),
        ...(!!kind.damage && { Weakens: `${kind.falloff}% a cell` }),
        ...(!!kind.fuse_ms && { Fuse: seconds(kind.fuse_ms) }),
        ...(!!kind.smoke_ms && { Smoke: seconds(kind.smoke_ms) }),
        ...(!!kind.breach && { "To walls": `${kind.breach}` }),
      };
    case "medicine":
      return { Restores: `${kind.heals} health` };
    default:
      return {};
  }
}

/** @param {Item} item */
export function statsOf(item) {
  const kind = kindOf(item);
  const modes = Object.entries(kind?.modes ?? {}).map(([name, mode]) => `${capital(name)} ${price(mode)}`);
  const all = { ...(kind && numbers(item, kind)), ...(modes.length > 0 && { Fires: modes.join(" · ") }) };
  return make("dl", ...Object.entries(all).map(([name, value]) => make("div", make("dt", name), make("dd", value))));
}

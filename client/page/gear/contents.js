// What the inventory window shows: slots, pack, the piles within reach, and the item that is picked out.

import { choose, undo } from "../battle/actions.js";
import { button, capital, make, meter } from "../dom.js";
import { leader, mayOrder, scene } from "../scene.js";
import { itemName, seconds } from "../words.js";
import {
  acceptDrags,
  actionButton,
  goesIn,
  isTravelling,
  itemButton,
  objection,
  picked,
  putIn,
  sameSlot,
} from "./handling.js";
import { iconOf, picture } from "./icons.js";
import { inRows, renew } from "./rows.js";
import { headline, statsOf, wear } from "./stats.js";

/** @type {Zone[]} */
const ZONES = ["head", "chest", "belly", "arms", "legs", "feet"];

const parts = {
  status: make("div.gear-status"),
  slots: make("section.gear-slots"),
  pack: acceptDrags(make("section.gear-pack"), "inventory"),
  piles: acceptDrags(make("section.gear-piles"), "ground"),
  details: make("section.gear-details"),
};

/** @param {HTMLElement} body */
export function layOut(body) {
  const { status, slots, pack, piles, details } = parts;
  [slots.ariaLabel, pack.ariaLabel, piles.ariaLabel, details.ariaLabel] = ["Equipped", "Pack", "Within reach", "Item"];
  body.append(status, make("div.gear-columns", slots, pack, piles), details);
}

/**
 * Whether it is where it is shown only once his orders are carried out.
 * @param {Item} item
 */
function isPlanned({ id, slot }) {
  const now = leader()?.items?.find((item) => item.id === id);
  return !sameSlot(now?.slot ?? null, slot);
}

/**
 * @param {Gear} gear
 * @param {Slot} slot
 * @param {string} label
 * @param {string} outline the picture that it shows while it is empty
 */
function slotTile(gear, slot, label, outline) {
  const item = gear.items.find((each) => sameSlot(each.slot, slot));
  const tile = item
    ? itemButton(item, isPlanned(item) ? "slot.planned" : "slot", [
        make("small", label),
        iconOf(item.kind),
        make("strong", itemName(item.kind)),
        make("small", headline(item)),
        wear(item),
      ])
    : button([make("small", label), picture(outline), make("small", "Empty")], () => putIn(picked(), slot), {
        kind: "slot.vacant",
        disabled: !goesIn(picked(), slot),
      });
  return acceptDrags(tile, slot);
}

/** @param {Gear} gear */
function slots(gear) {
  const weapon = (/** @type {number} */ weapon) =>
    slotTile(gear, { weapon }, weapon === gear.hand ? "In hand" : "Spare", weapon ? "pistol" : "rifle");
  return [
    make("h2", "Weapons"),
    make("div.tiles.two", ...[0, 1].map(weapon)),
    make("h2", "Armor"),
    make("div.tiles", ...ZONES.map((armor) => slotTile(gear, { armor }, capital(armor), armor))),
    make("h2", "Belt"),
    make("div.tiles", ...[0, 1, 2].map((belt) => slotTile(gear, { belt }, "", belt ? "grenade" : "medicine"))),
  ];
}

/** @param {GearItem | undefined} item */
function row(item) {
  if (!item) return make("div.gear-row.gap");
  const note = [headline(item), item.bound && "bound"].filter(Boolean).join(" · ");
  const words = make("span.grow", make("strong", itemName(item.kind)), make("small", note), wear(item));
  return make(
    isPlanned(item) ? "div.gear-row.planned" : "div.gear-row",
    itemButton(item, "thing", [iconOf(item.kind), words]),
    ...item.actions.map((action) => actionButton(item, action)),
  );
}

/** @param {Gear} gear */
function pack({ items, limit }) {
  const packed = items.filter(({ slot }) => slot === "inventory");
  const [isFull, rows] = [packed.length >= limit, inRows(`pack ${scene.selected[0]}`, packed)];
  const load = meter(Math.min(packed.length / limit, 1));
  load.classList.toggle("worn", isFull);
  return [
    make("div.heading", make("h2.grow", "Pack"), load, make("strong", `${packed.length} / ${limit}`)),
    ...rows.map(row),
    ...(rows.length === 0 ? [make("p.dim", "His pack is empty.")] : []),
  ];
}

/** @param {GearPile} pile */
function pileRows(pile) {
  const { kind, name, open, known, items, actions } = pile;
  const title = { corpse: name ? `${name}'s corpse` : "Corpse", container: "Container", ground: "On the ground" }[kind];
  const note = !open ? "It is closed." : !known ? "He will see what is there once he is beside it." : "";
  const rows = inRows(`pile ${pile.id}`, items).map(row);
  return [
    make("div.heading", make("h2.grow", title), ...actions.map((action) => actionButton(pile, action))),
    ...rows,
    ...(note || rows.length === 0 ? [make("p.dim", note || "Nothing is left.")] : []),
  ];
}

/** @param {Gear} gear */
function piles(gear) {
  // What he drops comes last, so that it pushes no row aside.
  const sorted = gear.piles.toSorted((one, other) => Number(one.kind === "ground") - Number(other.kind === "ground"));
  if (sorted.length > 0) return sorted.flatMap(pileRows);
  return [
    make("div.heading", make("h2", "Within reach")),
    make("p.dim", "Nothing. What he drops lies where he stands."),
  ];
}

function details() {
  const item = picked();
  if (!item) return [make("p.dim", "Pick an item to see what it does. Then pick an empty slot to put it there.")];
  const waits = item.actions.some((action) => action.needless && !objection(action));
  const notes = new Set([
    item.bound && "Bound: he keeps it through death, and cannot drop it.",
    waits && "He is not hurt. It is used only if he has been hit by then.",
    ...item.actions.filter(({ action }) => !item.bound || action !== "drop").map(objection),
  ]);
  return [
    make("div.portrait", iconOf(item.kind)),
    make("div.about", make("h3", itemName(item.kind)), statsOf(item), make("p", [...notes].filter(Boolean).join(" "))),
    make("div.deeds", ...item.actions.map((action) => actionButton(item, action))),
  ];
}

/**
 * @param {Battle} battle
 * @param {Queue} queue
 */
function status({ plan, soldiers, limits }, { soldier, actions, points_left, end }) {
  const tab = (/** @type {string} */ id) => {
    const name = soldiers.find((each) => each.id === id)?.name;
    const element = button(name, () => choose({ selected: [id] }), { pressed: id === soldier });
    element.dataset.key = id;
    return element;
  };
  const left =
    points_left === null ? seconds(actions.length > 0 ? limits.round_ms - end : limits.round_ms) : `${points_left} AP`;
  const busy = actions.length > 0 ? "Busy · shown as he will be" : "";
  const planned = `${actions.length > 0 ? "As the plan leaves him · " : ""}${left} left`;
  return [
    plan.length > 1 ? make("div.squad-tabs", ...plan.map((each) => tab(each.soldier))) : make("strong", leader()?.name),
    make("span", isTravelling() ? busy : planned),
    button(isTravelling() ? "Stop" : "Undo", undo, { disabled: actions.length === 0 || !mayOrder() }),
  ];
}

/**
 * @param {Battle} battle
 * @param {Queue} queue
 */
export function showContents(battle, queue) {
  renew(parts.status, status(battle, queue));
  renew(parts.slots, slots(queue.gear));
  renew(parts.pack, pack(queue.gear));
  renew(parts.piles, piles(queue.gear));
  renew(parts.details, details());
}

// Builds a squad from classes and items, within a side's budget. The server checks it again.

import { button, make, meter } from "../dom.js";

/** @typedef {{ kind: HireClass, bought: Ware[] }} Hire */

/** What a squad's name is while he brings one of his own. A room shows it so too. */
export const BUILT = "";
const MOST_BOUGHT = 16;

/** @param {Hire[]} hires */
const costOf = (hires) =>
  hires.flatMap(({ kind, bought }) => [kind, ...bought]).reduce((sum, { cost }) => sum + cost, 0);

/** @param {Hire[]} hires */
const spell = (hires) => hires.map(({ kind, bought }) => [kind, ...bought].map(({ name }) => name).join("+")).join(";");

/** @type {(mode: Mode, side: ModeSide) => string} */
const shelfOf = (mode, side) => `squad ${mode.name} ${side.title ?? ""}`;

/**
 * What he last built for this side, as far as it is still on offer. It is never empty.
 * @type {(mode: Mode, side: ModeSide) => Hire[]}
 */
function hiresOf(mode, side) {
  const kept = (localStorage.getItem(shelfOf(mode, side)) ?? "").split(";").flatMap((soldier) => {
    const [name, ...items] = soldier.split("+");
    const kind = mode.classes.find((each) => each.name === name);
    return kind ? [{ kind, bought: items.flatMap((item) => mode.shop.find(({ name }) => name === item) ?? []) }] : [];
  });
  while (kept.length > side.max_soldiers || costOf(kept) > side.budget) kept.pop();
  const first = mode.classes.find(({ cost }) => cost <= side.budget);
  return kept.length === 0 && first ? [{ kind: first, bought: [] }] : kept;
}

/**
 * As commands take it in place of a squad's name.
 * @type {(mode: Mode, side: ModeSide) => string}
 */
export const builtSquad = (mode, side) => spell(hiresOf(mode, side));

/** @type {(hire: Hire, shop: Ware[], left: number, change: (bought: Ware[]) => void) => HTMLElement} */
function shopFor({ kind, bought }, shop, left, change) {
  const select = document.createElement("select");
  select.ariaLabel = `Buy for the ${kind.title}`;
  const options = shop.map(({ name, title, cost }) =>
    Object.assign(new Option(`${title} (${cost})`, name), { disabled: cost > left || bought.length >= MOST_BOUGHT }),
  );
  select.append(new Option("Buy…", ""), ...options);
  select.onchange = () => change([...bought, ...shop.filter(({ name }) => name === select.value)]);
  return select;
}

/** @type {(mode: Mode, side: ModeSide, changed: () => void) => HTMLElement} */
export function builder(mode, side, changed) {
  const hires = hiresOf(mode, side);
  const left = side.budget - costOf(hires);
  /** @param {Hire[]} next */
  const keep = (next) => {
    localStorage.setItem(shelfOf(mode, side), spell(next));
    changed();
  };
  const cards = hires.map((hire, index) => {
    const { kind, bought } = hire;
    // A list that looks the same is kept with its handler, so that must read the squad anew.
    const change = (/** @type {Ware[]} */ bought) => keep(hiresOf(mode, side).with(index, { kind, bought }));
    const dismiss = button("✕", () => keep(hires.toSpliced(index, 1)), { kind: "close", disabled: hires.length === 1 });
    dismiss.ariaLabel = `Dismiss the ${kind.title}`;
    const sell = bought.map(({ title }, at) =>
      button(`${title} ✕`, () => change(bought.toSpliced(at, 1)), { kind: "bought" }),
    );
    return make(
      "li.recruit",
      make("div.row", make("strong.grow", kind.title), make("small", `${costOf([hire])}`), dismiss),
      make("small", `♥ ${kind.health} · Sight ${kind.sight} · Pace ${kind.pace}`),
      make("small.arms", kind.items.join(", ")),
      make("div.row.wrap", ...sell),
      shopFor(hire, mode.shop, left, change),
    );
  });
  const hire = mode.classes.map((kind) =>
    button(`+ ${kind.title} ${kind.cost}`, () => keep([...hires, { kind, bought: [] }]), {
      title: kind.description,
      disabled: kind.cost > left || hires.length >= side.max_soldiers,
      repeats: true,
    }),
  );
  return make(
    "div.builder",
    make("p", `${left} of ${side.budget} points left · ${hires.length} of at most ${side.max_soldiers} soldiers`),
    meter(1 - left / side.budget),
    make("div.row.wrap.hiring", ...hire),
    make("ul.recruits", ...cards),
  );
}

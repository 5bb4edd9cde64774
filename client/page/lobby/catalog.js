// The cards that describe modes and squads.

import { button, make, meter } from "../dom.js";
import { scene } from "../scene.js";
import { count, duration, titleOf } from "../words.js";
import { BUILT, builder } from "./builder.js";
import { listOf } from "./parts.js";
import { portraitOf } from "./portrait.js";

const MAX_STAT = 10;
/** More maps than this are only counted. */
const NAMED_MAPS = 4;

/** @param {Mode} mode */
function sides({ teams, players_per_team: size, sides }) {
  if (sides.length === 2) return sides.map(({ players, computers }) => players + computers).join(" v ");
  if (teams === 2) return `${size} v ${size}`;
  return size === 1 ? `${teams} sides` : `${teams} teams of ${size}`;
}

/**
 * @param {Mode} mode
 * @param {boolean} pressed
 * @param {() => void} choose
 */
export function modeCard(mode, pressed, choose) {
  const line = [
    sides(mode),
    mode.grid === "hex" && "hexes",
    mode.computers > 0 && "computer",
    mode.by_mail && "by mail",
    mode.rated && "rated",
  ].filter(Boolean);
  const label = [make("strong", mode.title), " ", make("small", line.join(" · "))];
  return button(label, choose, { kind: "mode-card", pressed });
}

/** @param {Mode} mode */
export function aboutMode({ description, points, round_ms, maps, by_mail, planning_ms }) {
  const facts = [
    points ? `${points} action points a round` : round_ms && `Rounds of ${count(round_ms / 1000, "second")}`,
    by_mail && planning_ms && `${duration(planning_ms)} for each turn`,
    maps.length > NAMED_MAPS ? count(maps.length, "map") : listOf(maps.map(titleOf)),
  ];
  return make("div.about", make("p", description), make("p.dim", facts.filter(Boolean).join(" · ")));
}

/** @param {Recruit} recruit */
function recruitCard(recruit) {
  const { name, stats, weapons, gear } = recruit;
  const carried = gear.map(({ title, count }) => (count > 1 ? `${title} ×${count}` : title));
  /**
   * @param {string} label
   * @param {number} value
   */
  const stat = (label, value) => make("div.stat", make("small", `${label} ${value}`), meter(value / MAX_STAT));
  return make(
    "li.recruit",
    make("div.who", make("div", make("strong", name), make("span.arms", weapons[0] ?? "Unarmed")), portraitOf(recruit)),
    make("small.carried", [...weapons.slice(1), ...carried].join(", ")),
    make("div.stats", stat("Agility", stats.agility), stat("Endurance", stats.endurance)),
  );
}

/**
 * @param {Mode} mode
 * @param {ModeSide | undefined} side
 * @param {string | undefined} chosen
 * @param {(name: string) => void} choose it is called again whenever a built squad changes
 */
export function squadPicker(mode, side, chosen, choose) {
  const offered = side?.squads ?? mode.squads;
  const squads = scene.state?.squads ?? {};
  const squad = squads[chosen ?? ""];
  const tabs = offered.map((name) =>
    button(squads[name]?.title ?? titleOf(name), () => choose(name), { pressed: name === chosen }),
  );
  return make(
    "div.squad-picker",
    make(
      "div.row.wrap",
      make("h2", "Your squad"),
      ...tabs,
      !!side?.budget && button("Build your own", () => choose(BUILT), { pressed: chosen === BUILT }),
    ),
    chosen === BUILT && side && builder(mode, side, () => choose(BUILT)),
    squad && make("p", squad.description),
    squad && make("ul.recruits", ...squad.soldiers.map(recruitCard)),
  );
}

/**
 * The sides that people can take, if they differ, and what the chosen one is to achieve.
 * @param {Mode} mode
 * @param {ModeSide | undefined} chosen
 * @param {(team: string) => void} choose
 */
export function sidePicker(mode, chosen, choose) {
  const open = mode.sides.filter(({ players, title }) => players > 0 && title);
  const tabs = open.map((side) => button(side.title, () => choose(side.team), { pressed: side === chosen }));
  const objectives = chosen?.objectives.map((text) => make("li", text)) ?? [];
  return make(
    "div.side-picker",
    tabs.length > 1 && make("div.row.wrap", make("h2", "Your side"), ...tabs),
    objectives.length > 0 && make("ul.objectives", ...objectives),
  );
}

// His past battles, as the server keeps them, and those whom he has muted.

import { command, isHosted } from "../api.js";
import { showState } from "../battle/state.js";
import { conductButton, openConduct } from "../conduct.js";
import { button, make, number } from "../dom.js";
import { answerTo } from "../questions.js";
import { scene } from "../scene.js";
import { count, titleOf } from "../words.js";
import { PAGE, listing } from "./listing.js";
import { RESULTS, dateOf, opponentsOf, placeTitle } from "./parts.js";
import { ratingChange } from "./rating.js";

const { dialog, attempt, show } = listing("history", "History");
/** Whether the replay that he is watching was picked here. */
let leadsBack = false;

/** The server is asked only for a replay that he does not have. @param {string} battle */
async function watch(battle) {
  const state = await command("open_replay", { battle }).catch(async () => {
    const { replay_file } = await answerTo("fetch_replay", { battle }, "replay_fetched");
    return command("open_replay", isHosted ? { replay_file } : { battle });
  });
  dialog.close();
  await showState(state);
  leadsBack = true;
}

/**
 * @param {PastSeat} seat
 * @param {string} battle
 */
function seatRow(seat, battle) {
  const { name, own, computer, fate, kills, damage } = seat;
  return make(
    own ? "tr.own" : "tr",
    make("td", name, !own && !computer && conductButton(name, battle)),
    make("td", titleOf(fate)),
    make("td", count(kills, "kill")),
    make("td", `${number(damage)} damage`),
    make("td", ratingChange(seat)),
  );
}

/** @param {PastBattle} past */
function row({ battle, finished, place, result, map, rounds, seats }) {
  const title = [placeTitle(place), seats.length > 0 && `against ${opponentsOf(seats)}`];
  const facts = [dateOf(finished), map && titleOf(map), rounds !== null && count(rounds, "round")];
  return make(
    "li",
    make(`span.status.${result}`, result === "none" ? "Battle" : RESULTS[result]),
    make("div", make("strong", title.filter(Boolean).join(" ")), make("small", facts.filter(Boolean).join(" · "))),
    button("Watch replay", () => attempt(() => watch(battle))),
    seats.length > 0 && make("table", make("tbody", ...seats.map((seat) => seatRow(seat, battle)))),
  );
}

/** The battles in which he met them may be long gone from the list. */
function mutedPlayers() {
  const names = scene.state?.muted.map((name) => button(name, () => openConduct(name))) ?? [];
  return names.length > 0 && make("div.row.wrap.muted", make("h2", "Muted"), ...names);
}

/** @type {PastBattle[]} */
let listed = [];
let hasMore = false;

const contents = () => [
  mutedPlayers(),
  make("ul", ...listed.map(row)),
  listed.length === 0 && make("p.dim", "Play a battle, and it will be here."),
  hasMore &&
    make(
      "div.row.answers",
      button("More", () => list(listed)),
    ),
];

/**
 * @param {PastBattle[]} newer those that are listed already
 * @returns {Promise<void>}
 */
function list(newer) {
  return show(async () => {
    const { results = [] } = await answerTo("history", { battle: newer.at(-1)?.battle }, "history");
    [listed, hasMore] = [[...newer, ...results], results.length >= PAGE];
    return contents();
  });
}

export const openHistory = () => list([]);

let mutedShown = "";

/** @param {State} state */
export function showHistory({ battle, replay, muted }) {
  const hasChanged = String(muted) !== mutedShown;
  mutedShown = String(muted);
  const isBack = leadsBack && !replay && !battle;
  leadsBack &&= !!replay;
  if (isBack || (hasChanged && dialog.open)) void show(async () => contents());
}

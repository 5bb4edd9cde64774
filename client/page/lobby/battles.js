// The list of the battles that he may watch.

import { act } from "../battle/actions.js";
import { button, make } from "../dom.js";
import { answerTo } from "../questions.js";
import { duration, lateness, titleOf } from "../words.js";
import { PAGE, listing } from "./listing.js";
import { listOf, placeTitle } from "./parts.js";

const { dialog, show } = listing("battles", "Battles to watch");

/** @param {ListedBattle} listed */
function row({ battle, mode, map, players, began, rounds_late, open_sides }) {
  const namesOf = (/** @type {string} */ team) =>
    listOf(players.filter((player) => player.team === team).map(({ name }) => name));
  const watch = (/** @type {string | null} */ team) => {
    dialog.close();
    void act("watch", { battle, team });
  };
  const teams = [...new Set(players.map(({ team }) => team))];
  const facts = [placeTitle(mode), titleOf(map), `began ${duration(Date.now() - began)} ago`];
  return make(
    "li",
    make("div", make("strong", teams.map(namesOf).join(" v ")), make("small", facts.join(" · "))),
    ...open_sides.map((team) => button([`As ${namesOf(team)} `, make("small", "live")], () => watch(team))),
    rounds_late !== null && button(["Whole field ", make("small", lateness(rounds_late))], () => watch(null)),
    rounds_late === null && open_sides.length === 0 && make("small", "No side lets spectators in"),
  );
}

/**
 * @param {ListedBattle[]} newer those that are listed already
 * @returns {Promise<void>}
 */
function list(newer) {
  return show(async () => {
    const { battles = [] } = await answerTo("battles", { before: newer.at(-1)?.began }, "battles");
    const all = [...newer, ...battles];
    return [
      make("ul", ...all.map(row)),
      all.length === 0 && make("p.dim", "Nobody is playing a battle that you may watch."),
      make(
        "div.row.answers",
        battles.length >= PAGE && button("More", () => list(all)),
        button("Refresh", openBattles),
      ),
    ];
  });
}

export const openBattles = () => list([]);

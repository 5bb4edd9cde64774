// The best players of each rated mode, and his own place.

import { button, make, number } from "../dom.js";
import { answerTo } from "../questions.js";
import { scene } from "../scene.js";
import { count } from "../words.js";
import { PAGE, listing } from "./listing.js";

const { show } = listing("leaderboard", "Leaderboard");

export const ratedModes = () => scene.state?.modes.filter(({ rated }) => rated) ?? [];

/**
 * @param {Rank[]} ranks
 * @param {Rank | null | undefined} own
 */
function table(ranks, own) {
  const row = (/** @type {Rank} */ { place, name, rating, battles, wins }) => {
    const cells = [place === null ? "–" : number(place), name, String(rating), number(battles), number(wins)];
    return make(own?.place === place && own.name === name ? "tr.own" : "tr", ...cells.map((text) => make("td", text)));
  };
  const heads = ["Place", "Player", "Rating", "Battles", "Wins"].map((text) => make("th", text));
  return make("table", make("thead", make("tr", ...heads)), make("tbody", ...ranks.map(row)));
}

/** @param {Rank | null | undefined} own */
function standing(own) {
  if (!own) return "Play a quick match in this mode to get a rating.";
  const place = own.place === null ? "Your rating is" : `You are number ${number(own.place)}, rated`;
  return `${place} ${own.rating} after ${count(own.battles, "battle")}.`;
}

/**
 * @param {string | undefined} wanted a mode. If it is not rated, the first that is stands in
 * @param {number} skip
 * @returns {Promise<void>}
 */
export function openLeaderboard(wanted, skip = 0) {
  const modes = ratedModes();
  const mode = (modes.find(({ name }) => name === wanted) ?? modes[0])?.name;
  return show(async () => {
    const { ranks = [], own } = await answerTo("leaderboard", { mode, skip }, "leaderboard");
    const ownPage = own?.place ? Math.floor((own.place - 1) / PAGE) * PAGE : skip;
    const tabs = modes.map(({ name, title }) => button(title, () => openLeaderboard(name), { pressed: name === mode }));
    const pages = [
      ownPage !== skip && button("Find me", () => findHim(mode, ownPage)),
      button("‹ Higher", () => openLeaderboard(mode, skip - PAGE), { disabled: skip === 0 }),
      button("Lower ›", () => openLeaderboard(mode, skip + PAGE), { disabled: ranks.length < PAGE }),
    ];
    const nobody = skip === 0 ? "Nobody has a rating yet." : "That was everyone.";
    return [
      make("div.row.wrap", ...tabs),
      make("div.ranks", ranks.length > 0 ? table(ranks, own) : make("p.dim", nobody)),
      make("div.row.wrap.standing", make("p", standing(own)), ...(skip > 0 || ranks.length >= PAGE ? pages : [])),
    ];
  });
}

/**
 * @param {string | undefined} mode
 * @param {number} skip
 */
async function findHim(mode, skip) {
  await openLeaderboard(mode, skip);
  document.querySelector("#leaderboard .own")?.scrollIntoView({ block: "center" });
}

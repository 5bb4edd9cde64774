// How a battle ended, and what he can do next.

import { act } from "../battle/actions.js";
import { conductButton } from "../conduct.js";
import { button, byId, make, meter } from "../dom.js";
import { changed, scene } from "../scene.js";
import { count } from "../words.js";
import { RESULTS, listOf, placeTitle, refill } from "./parts.js";
import { newRating } from "./rating.js";

/** @type {Record<string, string>} */
const DEPARTURES = {
  resigned: "Resigned",
  left: "Left",
  away: "Stayed away",
  kicked: "Kicked",
  idle: "Stopped playing",
  no_show: "Never came",
};

/** The battle whose ending is on the screen, and the one whose ending he has folded away. */
let [shown, folded] = ["", ""];

/**
 * @param {SquadReport} squad
 * @param {PastEnding} ending
 */
function casualties({ name, team, own, computer, departure, fallen, soldiers }, { battle, winner, squads, scores }) {
  const everyone = squads.flatMap((squad) => squad.soldiers.map(({ health }) => health));
  const full = Math.max(scene.map?.full_health ?? 100, ...everyone);
  const score = scores.some(({ points }) => points > 0) && scores.find((each) => each.team === team);
  const fate = team === winner && !departure ? "Winner" : departure && (DEPARTURES[departure] ?? "Out");
  const rows = soldiers.map(({ name, health }) =>
    health > 0
      ? make("li", make("span.grow", name), meter(health / full), make("span.health", String(health)))
      : make("li.fallen", make("span.grow", name), make("span", "Fallen")),
  );
  const ownTeam = squads.find((squad) => squad.own)?.team ?? scene.state?.battle?.team;
  const side = own ? "own" : team === ownTeam ? "ally" : "enemy";
  const losses = fallen > 0 ? `Lost ${fallen} of ${count(soldiers.length, "soldier")}` : "No losses";
  const isOther = !own && !computer && !scene.state?.battle?.vantage;
  return make(
    `section.report.${side}${team === winner ? ".winner" : ""}`,
    make("div.row", make("strong.grow", name), fate && make("span.status", fate)),
    make(
      "div.row.losses",
      make("small", losses, score && ` · ${count(score.points, "point")}`),
      isOther && conductButton(name, battle),
    ),
    make("ul", ...rows),
  );
}

/**
 * @param {PastEnding} ending
 * @param {State} state
 */
function choices({ battle, replay, rematch }, { rematch: offer, connection }) {
  const disabled = connection?.state === "closed";
  return make(
    "div.next",
    offer && make("p.asked", `${listOf(offer.by)} ${offer.by.length > 1 ? "want" : "wants"} a rematch.`),
    (rematch || offer) && button("Rematch", () => act("rematch"), { kind: "primary", disabled }),
    replay && button("Watch replay", () => act("open_replay", { battle })),
    button("Back to the start", () => act("leave")),
  );
}

/** @param {State} state */
export function showEnding(state) {
  const [element, ending] = [byId("ending"), state.battle?.ending ?? state.missed];
  element.hidden = !ending || !!state.replay || (!!scene.showing && !!state.battle);
  if (!ending || element.hidden) return;
  const { battle, result, summary, squads, place, rounds, while_away } = ending;
  const isFolded = folded === battle;
  const fold = () => {
    folded = isFolded ? "" : battle;
    changed();
  };
  const facts = [while_away && "It ended while you were away", placeTitle(place), rounds && count(rounds, "round")];
  const ownFirst = squads.toSorted((one, other) => +other.own - +one.own || one.team.localeCompare(other.team));
  element.className = `${result}${isFolded ? " folded" : ""}${state.battle ? "" : " missed"}`;
  refill(
    "ending",
    make(
      "div.sheet",
      state.battle && button(isFolded ? "Show the result" : "See the field", fold, { kind: "fold" }),
      make("h2", facts.filter(Boolean).join(" · ")),
      make("p.verdict", RESULTS[result]),
      make("p.summary", summary),
      !state.battle?.vantage && newRating(ending),
      squads.length > 0 && make("div.reports", ...ownFirst.map((squad) => casualties(squad, ending))),
      choices(ending, state),
    ),
  );
  // Not a button, which the Space that meant "ready" would press.
  if (shown !== battle) element.focus();
  shown = battle;
}

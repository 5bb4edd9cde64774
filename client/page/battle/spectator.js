// What a spectator is told of his view, and a player's leave to watch his side.

import { button, fill, make } from "../dom.js";
import { listOf, modeCalled } from "../lobby/parts.js";
import { scene } from "../scene.js";
import { count, lateness } from "../words.js";
import { act } from "./actions.js";

/** @param {Battle} battle */
export function aboutVantage({ vantage, players }) {
  if (!vantage?.team) return `Whole field · ${lateness(vantage?.rounds_late ?? 0)}`;
  return `As seen by ${listOf(players.filter(({ team }) => team === vantage.team).map(({ name }) => name))}`;
}

/** @param {Battle} battle */
export function showEmptyField({ vantage, soldiers, ending }) {
  if (!vantage || soldiers.length > 0 || scene.showing || ending) return fill("empty-field");
  const rounds = count(vantage.rounds_late ?? 1, "round");
  fill(
    "empty-field",
    make("strong", "Nothing to show yet"),
    make("p", `The soldiers appear after ${rounds}.`),
    make("p.dim", "The delay keeps spectators from tipping off a player."),
  );
}

/** @param {Battle} battle */
export function leaveToWatch({ place, location, vantage, phase, resigned, allows_watching: on, open_to_spectators }) {
  if (location || vantage || resigned || phase === "over" || !modeCalled(place)?.spectators) return [];
  const title = "Spectators see what your side sees, with no delay. They never see your plans";
  const toggle = () => act("allow_watching", { on: !on });
  return [
    make("div.row.tight", button("Show spectators my side", toggle, { title, pressed: on })),
    on && make("small", open_to_spectators ? "They see what you see, live." : "Your whole side must agree."),
  ];
}

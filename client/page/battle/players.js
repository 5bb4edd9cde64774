// Who plays, and the ways out of the battle.

import { conductButton, isMuted } from "../conduct.js";
import { ask, button, fill, make } from "../dom.js";
import { openBattles } from "../lobby/battles.js";
import { matchesDue, openMatches } from "../lobby/mail.js";
import { scene } from "../scene.js";
import { logOut } from "../world/index.js";
import { act } from "./actions.js";
import { leaveToWatch } from "./spectator.js";

/**
 * @param {Player} player
 * @param {Battle} battle
 */
function stateOf({ ready, away, out }, { phase, by_mail }) {
  // By mail, being away is the usual thing.
  if (away && !by_mail) return make("small.warn", "away");
  if (scene.showing) return undefined;
  if (out) return make("small", "out");
  return phase === "planning" ? make(ready ? "small.good" : "small", ready ? "ready" : "planning") : undefined;
}

/**
 * @param {Player} player
 * @param {Battle} battle
 */
function playerRow(player, battle) {
  const { name, seat, team, computer } = player;
  const side = seat === battle.seat ? "own" : team === battle.team ? "ally" : "enemy";
  const role = battle.vantage ? "" : { own: " (you)", ally: " (ally)", enemy: "" }[side];
  const isOther = side !== "own" && !computer && !battle.vantage;
  return make(
    "div.row",
    make(`i.dot.${side}`),
    make("span.grow", name, make("small", role, isOther && isMuted(name) && " (muted)")),
    stateOf(player, battle),
    isOther && conductButton(name),
  );
}

async function resign() {
  if (await ask("Resign?", "Your soldiers leave the fight, and cannot come back.", "Resign")) await act("resign");
}

/** @param {Battle} battle */
function waysOut({ location, vantage, by_mail, resigned, plan, phase }) {
  const leave = () => act("leave");
  if (location) return [button("Log out", logOut)];
  if (phase === "over" && !scene.showing) return [];
  if (vantage) return [button("Other battles", openBattles), button("Leave", leave)];
  const isOut = resigned || (plan.length === 0 && !scene.showing);
  if (!by_mail) return [isOut ? button("Leave", leave) : button("Resign", resign)];
  const due = matchesDue().length;
  return [
    button("Lobby", leave, { title: "The match goes on, and keeps your plan" }),
    button(["Matches", due > 0 && make("span.badge", String(due))], openMatches, { kind: "matches" }),
    !isOut && phase !== "over" && button("Resign", resign),
  ];
}

/** @param {Battle} battle */
export function showPlayers(battle) {
  const rows = battle.players.map((player) => playerRow(player, battle));
  fill("players", ...rows, make("div.row.tight", ...waysOut(battle)), ...leaveToWatch(battle));
}

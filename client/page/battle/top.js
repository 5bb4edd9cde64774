// The bar at the top: where and when he is, the timer, and Ready.

import { button, byId, fill, make } from "../dom.js";
import { matchesDue, openMatch } from "../lobby/mail.js";
import { isDeploying, leadersQueue, mayOrder, scene } from "../scene.js";
import { clock, count, roundName, titleOf } from "../words.js";
import { toggleReady, undo } from "./actions.js";
import { backlog } from "./backlog.js";
import { closeAllFilms, closeFilm, isElsewhere, playback, watchAgain } from "./playback.js";
import { aboutVantage } from "./spectator.js";

export const URGENT_MS = 5000;

/** @param {number} now */
export function msLeft(now) {
  const battle = scene.state?.replay ? null : scene.state?.battle;
  return battle?.phase === "planning" && battle.ms_left !== null ? battle.ms_left - (now - scene.stateAt) : null;
}

/** @param {Battle} battle */
function situation(battle) {
  const { phase, ready, plan, plan_stands, quiet_rounds_left, joining, by_mail, vantage } = battle;
  if (isElsewhere()) return "";
  if (vantage) return aboutVantage(battle);
  const more = backlog.length > 0 ? ` · ${backlog.length} more to come` : "";
  if (scene.showing && playback.missed) return `While you were away${more}`;
  if (scene.showing) return playback.first ? "All plans play out" : "Watching again";
  if (phase === "travelling") return scene.map?.city ? "A city: nobody can attack here" : "Travelling";
  if (phase === "playback") return "Planning opens in a moment";
  if (phase !== "planning" || joining) return "";
  if (plan.length === 0) return "Watching";
  if (quiet_rounds_left) return `Ends after ${count(quiet_rounds_left, "more round")} without damage`;
  if (!plan_stands) return "Sending the plan…";
  if (ready && by_mail) return "Sent. You may close the page";
  return ready ? "Waiting for the others" : isDeploying() ? "Place your soldiers, in secret" : "Plan your moves";
}

/** @param {Battle} battle */
function title({ location, place, phase, round }) {
  if (isElsewhere()) return "How you died";
  const watching = round > 1 ? `After round ${round - 1}` : "The start";
  const now = { planning: roundName(round), playback: roundName(round), watching, over: "The end" }[phase];
  const shown = scene.showing ? scene.showing.round && `Round ${scene.showing.round}` : now;
  return [location && titleOf(place), shown].filter(Boolean).join(" · ");
}

/** @param {Battle} battle */
export function showTop(battle) {
  byId("title").textContent = title(battle);
  byId("subtitle").textContent = situation(battle);
  byId("subtitle").classList.toggle("warn", !scene.showing && !!battle.quiet_rounds_left);
  if (scene.showing) {
    const label = playback.first && playback.seen < playback.length ? "Skip" : backlog.length > 0 ? "Next" : "Done";
    const all = backlog.length > 0 && button("Skip all", closeAllFilms);
    return fill("turn-buttons", all, button(label, closeFilm, { kind: "primary", title: "Esc" }));
  }
  const [plans, round] = [battle.phase === "planning" && mayOrder(), battle.last_film];
  const hasOrders = battle.plan.some(({ soldier, actions }) => scene.selected.includes(soldier) && actions.length > 0);
  // Until the server has his plan, going elsewhere could lose it.
  const due = battle.by_mail && battle.ready && battle.plan_stands && matchesDue()[0];
  const again = [make("span.wide", "Watch "), "again"];
  fill(
    "turn-buttons",
    round !== null && button(again, () => watchAgain(round), { kind: "again", title: "The last round (B)" }),
    due && button("Next match", () => openMatch(due.battle), { title: "It is your turn there" }),
    plans &&
      !due &&
      button("Undo", undo, { title: "Backspace", disabled: !hasOrders || !leadersQueue(), repeats: true }),
    plans &&
      button(battle.ready ? "Ready ✓" : "Ready", toggleReady, {
        kind: "primary.ready",
        title: "Space",
        pressed: battle.ready,
        disabled: playback.hasJustEnded,
      }),
  );
}

/** @param {number} now */
export function showTimer(now) {
  const [left, timer, battle] = [msLeft(now), byId("timer"), scene.state?.battle];
  const pause = battle?.phase === "playback" && !scene.showing && battle.ms_left;
  const text = left !== null ? clock(left) : pause ? clock(pause - (now - scene.stateAt)) : "";
  if (timer.textContent === text) return;
  timer.textContent = text;
  timer.classList.toggle("in-words", text.includes(" "));
  timer.classList.toggle("urgent", left !== null && left <= URGENT_MS);
}

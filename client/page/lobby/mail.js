// His matches by mail: their list on the start screen, and the window that switches between them.

import { act } from "../battle/actions.js";
import { button, byId, make } from "../dom.js";
import { answerTo } from "../questions.js";
import { scene, watchers } from "../scene.js";
import { toast } from "../toast.js";
import { duration, problemOf, roundName, titleOf } from "../words.js";
import { listing } from "./listing.js";
import { dateOf, listOf, opponentsOf, placeTitle, refill } from "./parts.js";

const TICK_MS = 20_000;
const SOON_MS = 3_600_000;

const { dialog, show } = listing("matches", "Matches by mail");

/** Those that wait for him, but for the one on the screen. */
export const matchesDue = () =>
  scene.state?.matches?.filter(({ battle, your_turn }) => your_turn && battle !== scene.state?.battle?.id) ?? [];

/** @param {string} battle */
export function openMatch(battle) {
  dialog.close();
  return act("open_match", { battle });
}

/** Only the entry that he has before him can be cancelled. @param {string} battle */
async function withdraw(battle) {
  try {
    const { event } = await answerTo("open_match", { battle }, "waiting", "joined");
    if (event === "waiting") await act("cancel");
    else toast("Too late: the match has begun.");
  } catch (error) {
    toast(problemOf(error));
  }
}

/** @param {MailMatch} match */
function timeLeft({ deadline, your_turn }) {
  if (deadline === null) return undefined;
  const ms = deadline * 1000 - Date.now();
  const left = make(your_turn && ms < SOON_MS ? "span.left.soon" : "span.left", `${duration(ms)} left`);
  return Object.assign(left, { title: `Until ${dateOf(deadline)}` });
}

/** @param {MailMatch} match */
function matchRow(match) {
  const { battle, mode, map, players, round, your_turn, waiting_for, over } = match;
  const [status, look] = over ? ["Over", "draw"] : your_turn ? ["Your turn", "won"] : ["Waiting", "none"];
  const awaited = !over && !your_turn && waiting_for.length > 0 && `waiting for ${listOf(waiting_for)}`;
  const facts = [placeTitle(mode), titleOf(map), !over && roundName(round), awaited];
  const isShown = battle === scene.state?.battle?.id;
  const label = isShown ? "Shown" : over ? "See the end" : your_turn ? "Play" : "Open";
  return make(
    "li",
    make(`span.status.${look}`, status),
    make("div", make("strong", `Against ${opponentsOf(players)}`), make("small", facts.filter(Boolean).join(" · "))),
    timeLeft(match),
    button(label, () => openMatch(battle), { kind: your_turn && !isShown ? "primary" : "", disabled: isShown }),
  );
}

/** @param {MailEntry} entry */
function entryRow({ battle, mode, code, players, since }) {
  const facts = [placeTitle(mode), players.length > 1 && listOf(players), `since ${dateOf(since)}`];
  return make(
    "li",
    make("span.status", code ? "Challenge" : "In queue"),
    make(
      "div",
      code ? make("strong", "Code ", make("span.challenge", code)) : make("strong", "Looking for players"),
      make("small", facts.filter(Boolean).join(" · ")),
    ),
    button("Withdraw", () => withdraw(battle)),
    button("Open", () => openMatch(battle)),
  );
}

const matchList = () => make("ul", ...(scene.state?.matches ?? []).map(matchRow));

export const openMatches = () => show(async () => [matchList()]);

function showMail() {
  const [{ matches = [], entries = [] } = {}, due] = [scene.state ?? undefined, matchesDue().length];
  document.title = due > 0 ? `(${due}) wego` : "wego";
  if (dialog.open) refill("matches-body", matchList());
  byId("mail").hidden = matches.length + entries.length === 0;
  if (scene.state?.battle) return;
  byId("mail-title").textContent = `Matches by mail${due > 0 ? ` · ${due} waiting for you` : ""}`;
  refill("mail-list", ...matches.map(matchRow), ...entries.map(entryRow));
}

export function setUpMail() {
  watchers.push(showMail);
  setInterval(showMail, TICK_MS);
}

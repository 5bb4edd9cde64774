// Waiting for a battle: in a queue, or in a room with its seats.

import { isHosted } from "../api.js";
import { act } from "../battle/actions.js";
import { button, byId, make } from "../dom.js";
import { linkTo } from "../link/guest.js";
import { changed, scene } from "../scene.js";
import { clock, count } from "../words.js";
import { BUILT, builtSquad } from "./builder.js";
import { aboutMode, squadPicker } from "./catalog.js";
import { listOf, modeCalled, named, placeTitle, refill, sideName, sideOf } from "./parts.js";

/** The code that is on the clipboard. */
let copied = "";
let ticking = 0;

/** @param {string} code */
async function copy(code) {
  try {
    await navigator.clipboard.writeText(isHosted ? linkTo(code) : code);
    copied = code;
    changed();
  } catch {
    // The browser will not, so he gets it selected.
    getSelection()?.selectAllChildren(byId(isHosted ? "room-link" : "room-code"));
  }
}

/** Only its text changes, so that the button beside it keeps a click that is under way. */
function countDown() {
  const left = (scene.state?.waiting?.fills_in_ms ?? 0) - (performance.now() - scene.stateAt);
  const element = document.getElementById("countdown");
  if (element) element.textContent = clock(left);
  if (element && left > 0) ticking = window.setTimeout(countDown, (left % 1000) + 1);
}

/** An entry by mail waits without him. */
const putAway = () => button("Back to the start", () => act("leave"));

/** @param {Waiting} queue */
function queueSheet({ mode, fills_in_ms, entry }) {
  const held = scene.state?.draining && "No battle starts until the server has restarted.";
  const fills = fills_in_ms !== null && ["The computer fills in after ", named("countdown", "strong")];
  return make(
    "div.queue",
    make("div.radar"),
    make("h2", placeTitle(mode)),
    make("p.headline", "Looking for players…"),
    make("p", ...(held ? [held] : fills || ["The battle starts when enough players have come."])),
    entry && make("p.dim", "You may close the page. Your place is kept, and the match will be on the start screen."),
    make(
      "div.row",
      button(entry ? "Withdraw" : "Cancel", () => act("cancel")),
      entry && putAway(),
    ),
  );
}

/**
 * @param {Member} member
 * @param {boolean} owns
 */
function takenSeat({ name, own, squad, ready, away }, owns) {
  const [status, look] =
    away && !scene.state?.waiting?.entry
      ? ["Away", "away"]
      : ready
        ? [owns ? "Owner" : "Ready", "ready"]
        : ["Choosing", "choosing"];
  return make(
    own ? "li.seat.own" : "li.seat",
    make(
      "div.grow",
      make("strong", name),
      own && " (you)",
      make("small", squad === BUILT ? "A squad of his own" : (scene.state?.squads[squad ?? ""]?.title ?? "")),
    ),
    make(`span.status.${look}`, status),
  );
}

/** @type {(mode: Mode, team: string) => number} */
const seatsOf = (mode, team) => sideOf(mode, team)?.players ?? mode.players_per_team;

/**
 * @param {string} team
 * @param {Mode} mode
 * @param {Member[]} players
 */
function teamCard(team, mode, players) {
  const members = players.filter((player) => player.team === team);
  const mayMove = players.some(({ own, squad }) => own && squad !== null) && !members.some(({ own }) => own);
  const free = Array.from({ length: seatsOf(mode, team) - members.length }, (_, index) =>
    make(
      "li.seat.free",
      make("span.grow", "Free seat"),
      mayMove && index === 0 && button("Sit here", () => act("choose", { team })),
    ),
  );
  const taken = members.map((member) => takenSeat(member, member === players[0]));
  const { computers = 0, objectives = [] } = sideOf(mode, team) ?? {};
  const fixed = Array.from({ length: computers }, () => make("li.seat.free", "The computer"));
  return make(
    "section.team",
    make("h2", sideName(mode, team)),
    make("ul", ...taken, ...free, ...fixed),
    objectives.length > 0 && make("ul.objectives", ...objectives.map((text) => make("li", text))),
  );
}

/**
 * @param {Waiting} room
 * @param {number} free seats
 */
function whatNext({ players, owner, invited }, free) {
  const choosing = players.filter(({ ready }) => !ready);
  if (choosing.some(({ own }) => own) && !owner) return "Pick your team and squad, then say that you are ready.";
  if (invited?.length) return `Waiting for ${listOf(invited)} to accept the rematch.`;
  if (invited && free > 0) return "The others have gone. The computer can take their seats.";
  if (free > 0 && owner)
    return `Send the ${isHosted ? "link" : "code"} to your friends. If you start now, the computer takes the free seats.`;
  if (free > 0) return `The battle starts when the room is full, or when ${players[0]?.name} starts it.`;
  const awaited = players.filter(({ ready, away, own }) => (!ready || away) && !own).map(({ name }) => name);
  return awaited.length > 0 ? `Waiting for ${listOf(awaited)}.` : "Everyone is here.";
}

/**
 * @param {Waiting} room
 * @param {string} code
 */
function roomSheet(room, code) {
  const { players, owner, invited, entry } = room;
  const [mode, own] = [modeCalled(room.mode), players.find(({ own }) => own)];
  const teams = Array.from({ length: mode?.teams ?? 0 }, (_, index) => String(index + 1));
  const free = mode ? teams.reduce((sum, team) => sum + seatsOf(mode, team), 0) - players.length : 0;
  const [side, squad] = [sideOf(mode, own?.team), own?.squad ?? null];
  const bring = (/** @type {string} */ name) =>
    void act("choose", { squad: mode && side && name === BUILT ? builtSquad(mode, side) : name });
  const ready = button("Ready", () => act("choose", { ready: !own?.ready }), { kind: "primary", pressed: own?.ready });
  const largestTeam = mode ? Math.max(...teams.map((team) => seatsOf(mode, team))) : 0;
  const party = button("Queue as a party", () => act("queue_party"), {
    title: `Look for opponents, with everyone here on one team. A team has ${count(largestTeam, "seat")}`,
    disabled: players.length < 2 || players.length > largestTeam,
  });
  return make(
    "div.private-room",
    make(
      "header",
      make("div", make("p.headline", `${placeTitle(room.mode)}${invited ? ": rematch" : ""}`), mode && aboutMode(mode)),
      make(
        "div.invite",
        make("h2", "Room code"),
        make(
          "div.row",
          named("room-code", "span.code", code),
          button(copied === code ? "Copied" : isHosted ? "Copy link" : "Copy", () => copy(code)),
        ),
        isHosted && named("room-link", "small", linkTo(code)),
      ),
    ),
    mode && make("div.teams", ...teams.map((team) => teamCard(team, mode, players))),
    mode && squad !== null && squadPicker(mode, side, squad, bring),
    make(
      "div.next",
      make("p", whatNext(room, free), entry && make("small", " You may close the page: the room waits for you.")),
      button(entry ? "Withdraw" : "Leave the room", () => act("cancel")),
      entry && putAway(),
      owner && !invited && largestTeam > 1 && party,
      owner ? button("Start the battle", () => act("start_room"), { kind: "primary" }) : squad !== null && ready,
    ),
  );
}

/** @param {Waiting | null} waiting */
export function showWaiting(waiting) {
  clearTimeout(ticking);
  // He may have scrolled down the start screen, and a room's code is at the top.
  if (waiting && byId("waiting").hidden) byId("start").scrollTop = 0;
  byId("waiting").hidden = !waiting;
  refill("waiting", waiting && (waiting.code ? roomSheet(waiting, waiting.code) : queueSheet(waiting)));
  countDown();
}

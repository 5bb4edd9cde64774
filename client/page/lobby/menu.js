// The start screen: his name, what to play, and with whom.

import { isHosted } from "../api.js";
import { act } from "../battle/actions.js";
import { button, byId, capital, make } from "../dom.js";
import { dropInvitation, invitation, isKnown } from "../link/guest.js";
import { changed, listeners, scene } from "../scene.js";
import { openBattles } from "./battles.js";
import { BUILT, builtSquad } from "./builder.js";
import { aboutMode, modeCard, sidePicker, squadPicker } from "./catalog.js";
import { openHistory } from "./history.js";
import { openLeaderboard, ratedModes } from "./leaderboard.js";
import { listOf, modeCalled, named, refill, sideOf } from "./parts.js";
import { openReplays } from "./replays.js";

/** What he has picked. A squad is remembered even while the mode does not offer it. */
const wanted = { mode: "", team: "", squad: /** @type {string | null} */ (null), strength: "" };
const STRENGTHS = ["easy", "normal", "hard"];
const [name, code, timer] = /** @type {[HTMLInputElement, HTMLInputElement, HTMLInputElement]} */ (
  ["name", "code", "timed"].map((id) => named(id, "input"))
);
/** Each change of name is a new login, so they go one at a time. */
let renaming = Promise.resolve();
/** He has given a room's code, and has yet to be seated in it. */
let isJoining = false;

const chosenMode = () => modeCalled(wanted.mode) ?? scene.state?.modes[0];

/** @param {Mode | undefined} mode */
function chosenSide(mode) {
  const open = mode?.sides.filter(({ players }) => players > 0) ?? [];
  return open.find(({ team, title }) => title && team === wanted.team) ?? open[0];
}

/** @param {Mode | undefined} mode */
function chosenSquad(mode) {
  const side = chosenSide(mode);
  const offered = [...(side?.squads ?? mode?.squads ?? []), ...(side?.budget ? [BUILT] : [])];
  return offered.find((each) => each === wanted.squad) ?? offered[0];
}

/** Says whether he now goes by the name in the field. */
async function rename() {
  const typed = name.value.trim() || (scene.state?.name ?? "");
  name.value = typed;
  renaming = renaming.then(() => (typed === scene.state?.name ? undefined : act("reconnect", { name: typed })));
  await renaming;
  return typed === scene.state?.name;
}

/**
 * @param {string} command
 * @param {object} [fields]
 */
async function start(command, fields) {
  isJoining = command === "join_room";
  if (await rename()) await act(command, fields);
}

function join() {
  if (code.value.trim()) void start("join_room", { code: code.value, ready: false });
  else code.focus();
}

function acceptInvitation() {
  const code = invitation();
  dropInvitation();
  void start("join_room", { code, ready: false });
}

/** One who has a name goes straight in. A newcomer is first let choose his. */
function followLink() {
  let hasBeenPlaced = false;
  listeners.push(({ event }) => {
    if (event === "idle" && !hasBeenPlaced && invitation() && isKnown()) {
      void act("join_room", { code: invitation(), ready: false });
      dropInvitation();
    }
    if (["waiting", "joined"].includes(event)) dropInvitation();
    hasBeenPlaced ||= ["idle", "waiting", "joined"].includes(event);
  });
}

/**
 * A room's mode is not known until he is in it, so the squad that he had picked follows him there.
 * @param {Waiting} room
 */
export function bringSquad({ mode, players }) {
  const { squad: has, team } = players.find(({ own }) => own) ?? {};
  const offered = (sideOf(modeCalled(mode), team) ?? modeCalled(mode))?.squads;
  const follows = isJoining && has && wanted.squad && has !== wanted.squad && offered?.includes(wanted.squad);
  isJoining = false;
  if (follows) void act("choose", { squad: wanted.squad });
}

export function makeMenu() {
  Object.assign(name, { maxLength: 32, autocomplete: "off", spellcheck: false, onchange: rename });
  Object.assign(code, { placeholder: "Room code", ariaLabel: "Room code", maxLength: 24, autocomplete: "off" });
  Object.assign(code, { spellcheck: false, autocapitalize: "characters" });
  code.onkeydown = ({ key, repeat }) => void (key === "Enter" && !repeat && join());
  timer.type = "checkbox";
  followLink();
  return named(
    "menu",
    "div",
    make(
      "div.ways",
      make("h1", "we", make("span", "go")),
      make("p.motto", "Everyone plans in secret. Then it all happens at once."),
      make("label.callsign", "Name", name),
      named("offer", "div"),
      named("solo", "div.way-list"),
      named("strengths", "div.row.tight"),
      make("label.row.timed", timer, "With a timer on each round"),
      named("together", "div.way-list"),
      make("div.row", code, named("join", "span")),
      named("elsewhere", "div.way-list"),
      named("records", "div"),
    ),
    named("mail", "section.sheet.listing", named("mail-title", "h2"), named("mail-list", "ul")),
    named("briefing", "section.sheet"),
  );
}

/** @param {State} state */
export function showMenu({ name: current, modes, connection, has_world, rematch }) {
  const mode = chosenMode();
  const [disabled, squad] = [!mode || connection?.state === "closed", chosenSquad(mode)];
  const side = chosenSide(mode);
  const chosen = { mode: mode?.name, squad: mode && side && squad === BUILT ? builtSquad(mode, side) : squad };
  const team = side?.title ? side.team : undefined;
  const usual = mode?.sides.find((other) => other !== side)?.strength ?? "normal";
  const strength = wanted.strength || usual;
  /**
   * @param {string} title
   * @param {string} hint
   * @param {() => unknown} action
   */
  const way = (title, hint, action, kind = "way") =>
    button([make("strong", title), " ", make("small", hint)], action, { kind, disabled });
  /** @param {Partial<typeof wanted>} picked */
  const pick = (picked) => {
    Object.assign(wanted, picked);
    changed();
  };

  name.defaultValue = current;
  const invited = invitation() && [
    make("span.grow", `You are invited to room ${invitation()}. Choose a name, and come in.`),
    button("Join the room", acceptInvitation, { kind: "primary", disabled }),
  ];
  const challenged = rematch && [
    make("span.grow", `${listOf(rematch.by)} ${rematch.by.length > 1 ? "want" : "wants"} a rematch.`),
    button("Accept", () => act("rematch"), { kind: "primary" }),
  ];
  refill("offer", ...(invited || challenged || []));
  const playAlone = () => start("play_computer", { ...chosen, team, strength: wanted.strength, timer: timer.checked });
  refill("solo", way("Play the computer", `${mode?.title ?? "A battle"}, right now`, playAlone, "way.primary"));
  refill(
    "strengths",
    ...STRENGTHS.map((each) =>
      button(capital(each), () => pick({ strength: each }), {
        title: "How well the computer plays",
        pressed: each === strength,
      }),
    ),
  );
  const opponent = mode?.rated ? "Against someone near your rating" : "Against whoever is looking";
  refill(
    "together",
    way("Quick match", opponent, () => start("quick_match", { ...chosen, team })),
    way("Make a room", `Get a ${isHosted ? "link" : "code"} for friends`, () => start("create_room", chosen)),
  );
  refill("join", button("Join", join, { disabled }));
  refill(
    "elsewhere",
    has_world !== false && way("Enter the world", "Travel, fight and loot", () => start("enter_world")),
  );
  /** @type {(title: string, action: () => unknown, needsServer?: boolean) => HTMLElement} */
  const record = (title, action, needsServer = true) =>
    button(make("strong", title), action, { kind: "way", disabled: needsServer && disabled });
  refill(
    "records",
    modes.some(({ spectators }) => spectators) && record("Spectate", openBattles),
    ratedModes().length > 0 && record("Leaderboard", () => openLeaderboard(mode?.name)),
    record("History", openHistory),
    record("Replays", openReplays, false),
  );
  byId("briefing").hidden = !mode;
  if (!mode) return;
  refill(
    "briefing",
    make("h2", "Mode"),
    make("div.mode-cards", ...modes.map((each) => modeCard(each, each === mode, () => pick({ mode: each.name })))),
    aboutMode(mode),
    sidePicker(mode, side, (team) => pick({ team })),
    squadPicker(mode, side, squad, (name) => pick({ squad: name })),
  );
}

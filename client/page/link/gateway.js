// Talks to a gateway. Each connection is a new game there, so this puts him back where he was.

import { arrive, invitation, keepName, opening } from "./guest.js";
import { MOST_REPLAYS, findReplay, keepReplay, listReplays } from "./shelf.js";
import { Socket } from "./socket.js";

const FIRST_RETRY_MS = 400;
const LONGEST_RETRY_MS = 4000;
/** The timers in a state that is no older than this are as good as new. */
const FRESH_MS = 100;
/** With the rest of its command, it must fit in a message. */
const LARGEST_REPLAY = 1_000_000;
/** Each says where he is, or why he is nowhere. */
const PLACING = ["idle", "waiting", "joined", "joining", "refused", "disconnected"];

const TAB = String(Math.random());

/** @type {Socket | null} */
let socket = null;
/** Whether the page may see its state. Until he is back in his seat, the page keeps the old one. */
let isShown = false;
let [failures, retry] = [0, 0];
/** @type {GameEvent[]} */
const events = [];
let wake = () => {};
/** @type {(error: Error) => void} */
let report = () => {};

/** @param {string} reason */
const lost = (reason) =>
  new Error(`the connection to ${location.host} is lost${reason && `: ${reason}`}. Trying again`);

/**
 * A server keeps a seat for one who has dropped, but not his place in a queue or in the world, nor what he had open.
 * @param {State} state
 */
function noteWish({ connection, battle, joining, waiting }) {
  if (connection.state !== "online") return;
  const wish = (/** @type {object} */ command) => sessionStorage.setItem("wish", JSON.stringify(command));
  const running = battle?.ending ? null : battle;
  if (battle?.location || joining) wish({ command: "enter_world" });
  else if (running?.vantage) wish({ command: "watch", battle: running.id, team: running.vantage.team });
  else if (running?.by_mail || waiting?.entry) wish({ command: "open_match", battle: running?.id ?? waiting?.entry });
  else if (waiting && !waiting.code) sessionStorage.setItem("wish", sessionStorage.getItem("queued") ?? "");
  else sessionStorage.removeItem("wish");
}

/** @param {boolean} isFirst */
async function connect(isFirst) {
  clearTimeout(retry);
  let [wish, isPlaced] = [!invitation() && sessionStorage.getItem("wish"), false];
  /** @param {GameEvent} event */
  const hear = (event) => {
    if (event.event === "idle" && wish && !isPlaced) {
      window.dispatchEvent(new Event("reopening"));
      void own.ask(JSON.parse(wish)).then((reply) => reply?.ok === false && hear(event));
      return void (wish = null);
    }
    if (PLACING.includes(event.event)) [isShown, failures] = [true, 0];
    isPlaced ||= PLACING.includes(event.event) && event.event !== "disconnected";
    if (isPlaced && own.state) noteWish(own.state);
    if (event.event === "ended" && event.replay_file) keepReplay(event).catch(() => {});
    events.push(event);
    wake();
  };
  const own = new Socket(hear, lose);
  socket = own;
  localStorage.setItem("tab", TAB);
  const reply = await own.ask(opening());
  if (reply?.error === "bad_text") keepName(null);
  isShown ||= isFirst && !!reply?.ok;
  wake();
}

/** @param {string} reason */
function lose(reason) {
  const isReplaced = socket?.state?.connection.reason === "replaced";
  [socket, isShown] = [null, false];
  // Coming back by itself would take the game from his other tab.
  if (isReplaced) return;
  report(lost(reason));
  const longest = Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS);
  failures += 1;
  retry = window.setTimeout(connectAgain, (longest * (1 + Math.random())) / 2);
}

/** A hidden tab leaves the game to one that has connected since. */
function connectAgain() {
  if (!document.hidden || localStorage.getItem("tab") === TAB) void connect(false);
}

function checkConnection() {
  if (document.hidden) return;
  if (socket) socket.check(1000);
  else void connect(false);
}

/** @param {Record<string, unknown>} command */
async function openingOfReplay({ battle, replay_file }) {
  const file = replay_file ? String(replay_file) : (await findReplay(String(battle)))?.file;
  if (!file) throw new Error("no replay of that battle is kept");
  if (file.length > LARGEST_REPLAY) throw new Error("this replay is too large to watch here. Save it instead");
  return { command: "open_replay", replay_file: file };
}

/** @type {Link["send"]} */
export async function send(command) {
  const name = command.command;
  if (name === "replays") return { v: 1, ok: true, ...{ replays: await listReplays(), limit: MOST_REPLAYS } };
  if (name === "quick_match") sessionStorage.setItem("queued", JSON.stringify(command));
  // He would come back without his party.
  if (name === "create_room" || name === "join_room") sessionStorage.removeItem("queued");
  if (name === "reconnect" && !socket) void connect(false);
  const [own, sent] = [socket, name === "open_replay" ? await openingOfReplay(command) : command];
  if (!own || !isShown) throw lost("");
  const isKnown = name === "state" && performance.now() - own.heardAt < FRESH_MS;
  const reply = isKnown ? { v: 1, ok: true } : await own.ask(sent);
  if (!reply) throw lost("");
  if (name === "reconnect" && reply.ok && typeof command.name === "string") keepName(command.name);
  if (name === "leave" && own.state) noteWish(own.state);
  // A reply with no keys of its own stands for the state.
  return Object.keys(reply).length > 2 ? reply : { ...own.state, ...reply };
}

/** @type {Link["listen"]} */
export async function listen(take, fail) {
  report = fail;
  arrive();
  window.addEventListener("online", checkConnection);
  document.addEventListener("visibilitychange", checkConnection);
  void connect(true);
  for (;;) {
    await new Promise((resolve) => (wake = () => resolve(null)));
    do {
      if (isShown) await take(events.splice(0)).catch(fail);
    } while (isShown && events.length > 0);
  }
}

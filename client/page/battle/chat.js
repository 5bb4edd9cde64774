// Chat and the host's notices, which share a panel with the combat log.

import { openConduct } from "../conduct.js";
import { button, byId, fill, make } from "../dom.js";
import { changed, listeners, scene, watchers } from "../scene.js";
import { toast } from "../toast.js";
import { problemOf } from "../words.js";
import { act } from "./actions.js";

const KEPT_LINES = 200;
const [say, lines] = [byId("say", HTMLInputElement), byId("chat-lines")];
let [isOpen, unread, place] = [false, 0, ""];

/** @param {boolean} open */
function turnToChat(open) {
  [isOpen, unread] = [open, open ? 0 : unread];
  changed();
  for (const list of [lines, byId("log")]) list.scrollTop = list.scrollHeight;
}

/** A spectator neither speaks nor hears. */
const hasChat = () => !scene.state?.replay && !scene.state?.battle?.vantage;

export function startTyping() {
  if (!hasChat()) return;
  scene.drawer = "Log";
  turnToChat(true);
  say.focus();
}

/** @param {HTMLElement} line */
function add(line) {
  lines.append(line);
  if (lines.childElementCount > KEPT_LINES) lines.firstElementChild?.remove();
  lines.scrollTop = lines.scrollHeight;
  if (!lines.checkVisibility()) unread += 1;
}

/**
 * @param {string} name
 * @param {boolean | undefined} toTeam
 */
function speaker(name, toTeam) {
  const [label, battle] = [make("b", `${name}${toTeam ? " (team)" : ""}:`), scene.state?.battle];
  const own = battle?.players.find(({ seat }) => seat === battle.seat)?.name ?? scene.state?.name;
  return name === own ? label : button(label, () => openConduct(name), { kind: "speaker", title: "Mute or report" });
}

/** @param {GameEvent} event */
function hear({ event, text = "", name = "", team_only, reason }) {
  if (event === "chat") add(make("li", speaker(name, team_only), " ", text));
  if (event === "announcement") add(make("li.notice", make("b", "Host: "), text));
  if (event === "announcement") toast(`Host: ${text}`);
  if (event === "refused") toast(problemOf(new Error(text, { cause: reason })));
}

function showTabs() {
  const battle = scene.state?.battle;
  const here = battle?.location ? "the world" : (battle?.id ?? "");
  if (here !== place && place) lines.replaceChildren();
  if (here !== place && place) [isOpen, unread] = [false, 0];
  place = here;
  const chats = isOpen && hasChat();
  [byId("log").hidden, byId("chat-page").hidden] = [chats, !chats];
  byId("team-only-label").hidden = !battle?.players.some(
    ({ team, seat }) => team === battle.team && seat !== battle.seat,
  );
  if (lines.checkVisibility()) unread = 0;
  const label = ["Chat", unread > 0 && make("span.badge", String(unread))];
  fill(
    "talk-tabs",
    button("Combat log", () => turnToChat(false), { pressed: !chats }),
    hasChat() && button(label, () => turnToChat(true), { pressed: chats, title: "Enter" }),
  );
}

export function setUpChat() {
  listeners.push(hear);
  watchers.push(showTabs);
  // A match by mail that is opened anew brings its chat with it.
  window.addEventListener("reopening", () => scene.state?.battle?.by_mail && lines.replaceChildren());
  byId("chat").onsubmit = (event) => {
    event.preventDefault();
    const team_only = byId("team-only", HTMLInputElement).checked && !byId("team-only-label").hidden;
    if (say.value.trim()) void act("chat", { text: say.value, team_only });
    say.value = "";
    say.blur();
  };
  say.onkeydown = ({ key }) => void (key === "Escape" && say.blur());
}

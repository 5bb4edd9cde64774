// All that comes before and after a battle.

import { byId, make } from "../dom.js";
import { listeners, scene, watchers } from "../scene.js";
import { toast } from "../toast.js";
import { drawBackdrop } from "./backdrop.js";
import { showConnection } from "./connection.js";
import { showEnding } from "./ending.js";
import { showHistory } from "./history.js";
import { setUpMail } from "./mail.js";
import { bringSquad, makeMenu, showMenu } from "./menu.js";
import { named } from "./parts.js";
import { showReplays } from "./replays.js";
import { showWaiting } from "./waiting.js";

const backdrop = /** @type {HTMLCanvasElement} */ (make("canvas.backdrop"));

export function setUpLobby() {
  byId("start").replaceChildren(backdrop, makeMenu(), named("waiting", "section.sheet"));
  const ending = Object.assign(named("ending", "section"), { hidden: true, tabIndex: -1, ariaLabel: "The result" });
  byId("start").after(ending);
  watchers.push(showLobby);
  setUpMail();
  listeners.push(({ event, text }) => event === "roll" && text && toast(text));
  window.addEventListener("resize", () => !byId("start").hidden && drawBackdrop(backdrop));
}

function showLobby() {
  const { state } = scene;
  if (!state) return;
  showConnection(state);
  if (!state.connection) return;
  showEnding(state);
  showReplays(state);
  showHistory(state);
  const isHidden = !!state.battle || !!state.replay;
  byId("start").hidden = isHidden;
  showWaiting(isHidden ? null : state.waiting);
  if (isHidden) return;
  drawBackdrop(backdrop);
  byId("menu").hidden = !!state.waiting || !!state.missed;
  showMenu(state);
  if (state.waiting) bringSquad(state.waiting);
}

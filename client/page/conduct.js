// The window in which he mutes or reports another player.

import { button, make, windowOf } from "./dom.js";
import { answerTo } from "./questions.js";
import { scene } from "./scene.js";
import { problemOf } from "./words.js";

/** As for a line of chat. */
const LONGEST_REASON = 280;
const REASONS = ["Abusive chat", "Offensive name", "Cheating", "Stalling"];

const dialog = windowOf("conduct", "Mute or report");

/** @param {string} name */
export const isMuted = (name) => !!scene.state?.muted?.includes(name);

/**
 * @param {string} name
 * @param {string | undefined} battle
 */
function muting(name, battle) {
  const [row, text] = [make("div.row"), make("p")];
  /** @param {boolean} muted */
  function show(muted) {
    text.textContent = muted ? "Muted. His chat does not reach you." : "Muting hides his chat, in later battles too.";
    const toggle = () =>
      answerTo("mute", { name, on: !muted, battle }, "muted").then(
        () => show(!muted),
        (error) => (text.textContent = problemOf(error)),
      );
    row.replaceChildren(text, button(muted ? "Unmute" : "Mute", toggle));
  }
  show(isMuted(name));
  return row;
}

/**
 * @param {string} name
 * @param {string | undefined} battle
 */
function reporting(name, battle) {
  const [form, reason] = [document.createElement("form"), document.createElement("input")];
  const note = make("p.dim", "The host gets your reason, the battle and its chat.");
  Object.assign(reason, { ariaLabel: "Reason", placeholder: "What happened?", maxLength: LONGEST_REASON });
  const suggest = (/** @type {string} */ text) => {
    reason.value = text;
    reason.focus();
  };
  const usual = REASONS.map((text) =>
    Object.assign(
      button(text, () => suggest(text)),
      { type: "button" },
    ),
  );
  const send = make("button.danger", "Send the report");
  form.append(make("h2", "Report"), make("div.row.wrap", ...usual), make("div.row", reason, send), note);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (!reason.value.trim()) return reason.focus();
    send.toggleAttribute("disabled", true);
    try {
      await answerTo("report", { name, reason: reason.value.trim(), battle }, "reported");
      form.replaceChildren(make("h2", "Report"), make("p", "The host has your report."));
    } catch (error) {
      note.textContent = problemOf(error);
      send.toggleAttribute("disabled", false);
    }
  };
  return form;
}

/**
 * @param {string} name
 * @param {string} [battle] where they met, if not in the one on the screen
 */
export function openConduct(name, battle = scene.state?.battle?.id) {
  dialog.lastElementChild?.replaceChildren(make("strong", name), muting(name, battle), reporting(name, battle));
  dialog.showModal();
}

/**
 * It goes beside a player's name.
 * @param {string} name
 * @param {string} [battle]
 */
export function conductButton(name, battle) {
  const title = `Mute or report ${name}`;
  return Object.assign(
    button("", () => openConduct(name, battle), { kind: "conduct", title }),
    { ariaLabel: title },
  );
}

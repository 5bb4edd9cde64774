// The list of the replays in his profile, or in his browser.

import { command, isHosted } from "../api.js";
import { act } from "../battle/actions.js";
import { button, fill, make, windowOf } from "../dom.js";
import { saveReplay } from "../link/shelf.js";
import { problemOf } from "../words.js";
import { RESULTS, dateOf, listOf, placeTitle } from "./parts.js";

const dialog = windowOf("replays", "Replays");
dialog.classList.add("listing");
/** Whether the replay that he is watching was picked here. */
let leadsBack = false;

/** @param {KeptReplay} replay */
function row({ battle, saved, place, players, result, summary }) {
  const watch = async () => {
    dialog.close();
    await act("open_replay", { battle });
    leadsBack = true;
  };
  const title = [place ? placeTitle(place) : "A damaged file", listOf([...new Set(players)])].filter(Boolean);
  return make(
    "li",
    make(`span.status.${result ?? "none"}`, result && result !== "none" ? RESULTS[result] : "Battle"),
    make("div", make("strong", title.join(": ")), make("small", [dateOf(saved), summary].filter(Boolean).join(" · "))),
    isHosted && button("Save", () => saveReplay(battle)),
    button("Watch", watch),
  );
}

export async function openReplays() {
  try {
    const { replays, limit } = await command("replays");
    const note =
      replays.length > 0 ? `Your last ${limit} battles are kept.` : "Play a battle, and its replay will be here.";
    fill("replays-body", make("ul", ...replays.map(row)), make("p.dim", note));
  } catch (error) {
    fill("replays-body", make("p", problemOf(error)));
  }
  if (!dialog.open) dialog.showModal();
}

/** @param {State} state */
export function showReplays({ battle, replay }) {
  if (battle) dialog.close();
  if (replay || !leadsBack) return;
  leadsBack = false;
  if (!battle) void openReplays();
}

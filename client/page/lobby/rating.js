// What a battle did to a rating.

import { make } from "../dom.js";
import { answerTo } from "../questions.js";
import { changed } from "../scene.js";
import { modeCalled } from "./parts.js";

/** His seat in the last battle that was asked about. @type {{ battle: string, seat?: PastSeat }} */
let last = { battle: "" };

/** @param {PastSeat} seat */
export function ratingChange({ rating_before: before, rating_after: after }) {
  if (before === null || after === null) return undefined;
  const change = after < before ? make("b.down", `−${before - after}`) : make("b.up", `+${after - before}`);
  return make("span.rating", `${after} `, change);
}

/**
 * An ending does not have it, so it comes a moment later, from his history.
 * @param {PastEnding} ending
 */
export function newRating({ battle, place }) {
  if (battle !== last.battle && modeCalled(place)?.rated) {
    const asked = (last = /** @type {typeof last} */ ({ battle }));
    const note = (/** @type {GameEvent} */ { results }) => {
      asked.seat = results?.find((past) => past.battle === battle)?.seats.find(({ own }) => own);
      changed();
    };
    answerTo("history", {}, "history").then(note, () => {});
  }
  const change = battle === last.battle && last.seat && ratingChange(last.seat);
  return change && make("p.new-rating", "Your rating is now ", change);
}

// Travellers, as one film that runs a little behind what is heard of them.

import { command } from "../api.js";
import { playSounds } from "../board/sound.js";
import { leadersQueue, listeners, scene, watchers } from "../scene.js";

/** A step is told at its halfway point, so its start can be shown only this much later. */
const LAG_MS = 260;
/** By then all that a piece set off has faded. */
const KEPT_MS = 2200;

/** What has been heard, on the page's clock. @type {{ film: Film, at: number }[]} */
let pieces = [];
/** What he is foreseen to do, since he is told of it only when it is done. @type {FilmAction[]} */
let foreseen = [];
/** @type {Film | null} */
let joined = null;
let [ordersSeen, heardUntil] = ["", 0];

/**
 * @param {FilmAction[]} actions
 * @param {number} by
 */
const delayed = (actions, by) => actions.map((each) => ({ ...each, start: each.start + by, end: each.end + by }));

/** @param {GameEvent} event */
function hear({ event, film }) {
  if (["joined", "scene", "round_played"].includes(event)) [pieces, foreseen, joined] = [[], [], null];
  if (event !== "passed" || !film?.events.length) return;
  const at = performance.now();
  const by = at - (film.events.at(-1)?.ms ?? 0);
  const earliest = pieces.at(-1)?.at ?? 0;
  const events = film.events.map((each) => ({ ...each, ms: Math.max(each.ms + by, earliest) }));
  // A hidden page draws no frames, which is when old pieces go.
  pieces = pieces.filter((piece) => at - piece.at < KEPT_MS);
  pieces.push({ film: { ...film, events, actions: delayed(film.actions, by) }, at });
  joined = null;
}

async function foresee() {
  const isTravelling = scene.state?.battle?.phase === "travelling";
  const orders = JSON.stringify(isTravelling ? leadersQueue()?.actions.map(({ order }) => order) : []);
  if (orders === ordersSeen) return;
  const [wasIdle, at] = [ordersSeen === "[]", performance.now()];
  [ordersSeen, joined] = [orders, null];
  foreseen = foreseen.filter(({ start }) => start < at).map((each) => ({ ...each, end: Math.min(each.end, at) }));
  if (!wasIdle || !isTravelling) return;
  const reply = await command("forecast").catch(() => null);
  if (reply && orders === ordersSeen) [foreseen, joined] = [delayed(reply.film.actions, at), null];
}

/**
 * The film and its moment, or null while nobody does anything.
 * @param {number} now
 */
export function journeyAt(now) {
  const ms = now - LAG_MS;
  if (pieces[0] && now - pieces[0].at > KEPT_MS)
    [pieces, joined] = [pieces.filter(({ at }) => now - at < KEPT_MS), null];
  if (pieces.length === 0 && foreseen.every(({ end, action }) => end < ms || action === "watch")) return null;
  if (!joined) {
    const cast = new Map();
    const casts = [...pieces.map(({ film }) => film.cast), scene.state?.battle?.soldiers ?? []];
    for (const [index, soldiers] of casts.entries())
      for (const soldier of soldiers)
        if (!cast.has(soldier.id)) cast.set(soldier.id, index === 0 ? soldier : { ...soldier, presence: "unseen" });
    const actions = [...pieces.flatMap(({ film }) => film.actions), ...foreseen].sort((a, b) => a.start - b.start);
    joined = {
      cast: [...cast.values()],
      events: pieces.flatMap(({ film }) => film.events),
      actions,
      log: [],
      piles: [],
      fixtures: [],
      hazards: [],
      scores: [],
      goals: [],
    };
  }
  playSounds(joined, Math.max(heardUntil, ms - LAG_MS), ms);
  heardUntil = ms;
  return { film: joined, ms };
}

export function setUpJourney() {
  listeners.push(hear);
  watchers.push(() => void foresee());
}

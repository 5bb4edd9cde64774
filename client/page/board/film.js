// A film at one moment: where everyone is, how he moves, and which effects show. Nothing is kept between moments.

import { isBlow, isHarmless } from "../scene.js";
import { angleOf, centreOf } from "./camera.js";
import { ahead, bearing, between, clamp, distance, ramp, scatter, swing } from "./maths.js";
import { AT_REST, RELEASE } from "./poses.js";
import { colours } from "./theme.js";

export { between };

/** How long things show. */
const [TEXT_MS, TRACER_MS, WOUND_MS, BLAST_MS, HEALING_MS, FALL_MS, JOLT_MS] = [1300, 380, 450, 1300, 800, 620, 320];
/** A turn's event is its end. */
const TURN_MS = 80;
/** An action takes hold of a body, keeps it for a moment after its end, and lets it go. */
const [EASE_IN_MS, LINGER_MS, EASE_OUT_MS] = [140, 160, 220];
/** Between the cartridges of a burst. */
const BURST_MS = 70;
/** Cells that a tracer is drawn for if its other end is not known. */
const STRAY_CELLS = 5;
/** These show nothing, so a film that has only these left is over. */
const UNSEEN = ["scored", "finished", "done", "did", "skipped", "stood_down"];
const LINGERING = ["shot", "struck", "died", "blast", "healed", "found_hazard"];

/** @param {Film} film */
export function lengthOf({ events, actions }) {
  let length = 0;
  for (const { event, ms, time = 0 } of events)
    if (!UNSEEN.includes(event)) length = Math.max(length, ms + (LINGERING.includes(event) ? TEXT_MS : time / 2 + 200));
  for (const { action, start, end } of actions) {
    // A watch lasts until the round ends, which is long to look at.
    const shown = action === "watch" || action === "wait" ? Math.min(end, start + TEXT_MS / 2) : end + LINGER_MS;
    length = Math.max(length, shown + EASE_OUT_MS);
  }
  return Math.ceil(length);
}

/**
 * @param {Soldier} soldier
 * @returns {Figure}
 */
export const figureOf = (soldier) => ({
  ...soldier,
  at: centreOf(soldier.cell),
  heading: angleOf(soldier.facing),
  motion: { ...AT_REST, acts: [], fall: soldier.presence === "dead" ? 1 : 0 },
});

/**
 * What an event has changed, once it has happened.
 * @type {(figure: Figure, event: FilmEvent, since: number) => void}
 */
function follow(figure, event, since) {
  const { motion } = figure;
  const jolt = Math.max(0, 1 - since / JOLT_MS);
  if (event.event === "sighted" || event.event === "deployed") {
    Object.assign(figure, event.pose, { presence: "in_sight" });
    [figure.at, figure.heading, motion.fall] = [centreOf(figure.cell), angleOf(figure.facing), 0];
  }
  if (event.event === "lost") figure.presence = "last_seen";
  if (event.event === "left") figure.presence = "unseen";
  if (event.event === "died") [figure.presence, motion.fall] = ["dead", clamp(since / FALL_MS)];
  if (event.event === "step") figure.cell = event.cell ?? figure.cell;
  if (event.event === "shot") motion.recoil = jolt * jolt;
  if (event.impact === "dodge") motion.dodge = Math.sin(jolt * Math.PI * 0.8);
  if (event.damage) motion.flinch = jolt;
  if (["sighted", "armed", "outfitted"].includes(event.event)) figure.weapon = event.weapon ?? null;
  figure.facing = event.facing ?? figure.facing;
  figure.posture = event.posture ?? figure.posture;
  figure.health = event.health ?? figure.health;
  figure.red = event.red ?? figure.red;
}

/**
 * Turns and steps begin before their events: a step's is its halfway point.
 * @type {(figure: Figure, event: FilmEvent, since: number) => void}
 */
function move(figure, { facing, cell, time = 0, run, event }, since) {
  const begun = since + (event === "turn" ? TURN_MS : time / 2);
  if (begun <= 0 || (since < 0 && figure.presence !== "in_sight")) return;
  if (facing) figure.heading = swing(figure.heading, angleOf(facing), clamp(begun / TURN_MS));
  if (!cell || !time) return;
  const [{ motion }, share] = [figure, clamp(begun / time)];
  figure.at = between(centreOf(figure.cell), centreOf(cell), share);
  const pace = Math.min(motion.walk + motion.run + begun / EASE_IN_MS, 1, Math.max(0, 1 - (begun - time) / EASE_IN_MS));
  [motion.stride, motion.walk, motion.run] = [share % 1, run ? 0 : pace, run ? pace : 0];
}

/** @type {(figure: Figure, action: FilmAction, now: number) => void} */
function perform(figure, { action, start, end, cell, posture }, now) {
  const progress = clamp((now - start) / (end - start || 1));
  if (action === "pose") {
    if (posture && now < end) figure.motion.change = { to: posture, share: ramp(progress, 0, 1) };
    return;
  }
  const weight = ramp(now - start, 0, EASE_IN_MS) * ramp(now - end, LINGER_MS + EASE_OUT_MS, LINGER_MS);
  if (weight <= 0) return;
  figure.motion.acts.push({ action, weight, progress });
  if (cell && distance(figure.at, centreOf(cell)) > 0.1)
    figure.heading = swing(figure.heading, bearing(figure.at, centreOf(cell)), weight);
}

/**
 * @param {Film} film
 * @param {number} now
 */
export function figuresAt(film, now) {
  const figures = new Map(film.cast.map((soldier) => [soldier.id, figureOf(soldier)]));
  for (const event of film.events) {
    const [figure, since] = [figures.get(event.soldier ?? ""), now - event.ms];
    if (!figure) continue;
    if (event.event === "step" || event.event === "turn") move(figure, event, since);
    if (since >= 0) follow(figure, event, since);
  }
  for (const action of film.actions) {
    const figure = action.start <= now && figures.get(action.soldier);
    if (figure && figure.presence === "in_sight") perform(figure, action, now);
  }
  return [...figures.values()];
}

/** @type {(event: FilmEvent) => [text: string, colour: string, size: number] | undefined} */
function caption({ event, impact, damage, deed, overwatch, red }) {
  if (impact === "critical") return [`CRITICAL −${damage}`, colours.critical, 17];
  if (impact === "hit") return [`−${damage}`, colours.hit, 17];
  if (impact) return [impact === "dodge" ? "Dodge" : "Miss", colours[impact], 13];
  if (event === "died") return ["Killed", colours.critical, 14];
  if (event === "healed") return ["Healed", colours.healed, 13];
  if (event === "shot" && overwatch) return ["Overwatch!", colours.watch, 13];
  if (event === "marked" && red) return ["Turns RED", colours.critical, 13];
  if (deed === "engaged") return ["Engages", colours.watch, 13];
  if (event === "blocked") return ["Blocked", colours.miss, 11];
  return deed === "staggered" ? ["Staggers", colours.miss, 11] : undefined;
}

/**
 * Words that come again for a soldier while they still show are counted, not piled up. The latest are last.
 * @param {Film} film
 * @param {number} now
 */
function captionsUntil({ events }, now) {
  /** @type {Map<string, { soldier: string, ms: number, count: number, words: [string, string, number] }>} */
  const captions = new Map();
  for (const event of events) {
    const [{ soldier, ms }, words] = [event, event.ms <= now && caption(event)];
    if (!words || !soldier) continue;
    const key = `${soldier} ${words[0]}`;
    const earlier = captions.get(key);
    captions.delete(key);
    captions.set(key, { soldier, ms, words, count: earlier && ms - earlier.ms < TEXT_MS ? earlier.count + 1 : 1 });
  }
  return captions.values();
}

/**
 * A tracer for each cartridge. One that misses goes past.
 * @type {(shot: FilmEvent, shooter: Figure, rolls: FilmEvent[], since: number) => Effect[]}
 */
function tracersOf({ cell, mode, ms }, { at, heading, side }, rolls, since) {
  const target = cell ? centreOf(cell) : ahead(at, heading, STRAY_CELLS);
  /** @type {Effect[]} */
  const effects = [{ kind: "fire", at, to: target, side, age: since / TEXT_MS }];
  for (let index = 0; index < Math.max(rolls.length, mode === "burst" ? 3 : 1); index += 1) {
    const [struck, way] = [!!rolls[index]?.damage, bearing(at, target)];
    const wide = (scatter(ms, index) < 0.5 ? -1 : 1) * (struck ? 0.05 * index : 0.4 + 0.15 * index);
    const to = ahead(ahead(target, way + Math.PI / 2, wide), way, struck ? 0 : 0.7);
    effects.push({ kind: "tracer", at, to, side, struck, age: (since - index * BURST_MS) / TRACER_MS });
  }
  return effects;
}

/** @type {(struck: FilmEvent, victim: Figure, attacker: Figure | undefined, since: number) => Effect[]} */
function marksOf({ direction, damage, impact }, { at, heading }, attacker, since) {
  const source = direction ? angleOf(direction) : attacker ? bearing(at, attacker.at) : heading;
  /** @type {Effect[]} */
  const effects = [];
  const critical = impact === "critical";
  if (damage) effects.push({ kind: "wound", at, heading: source + Math.PI, critical, age: since / WOUND_MS });
  if (direction) effects.push({ kind: "bearing", at, heading: source, age: since / TEXT_MS });
  return effects;
}

/** @type {(film: Film, action: FilmAction, figure: Figure, now: number) => Effect[]} */
function effectsOfAction({ events }, { action, start, end, cell }, { at, side, heading }, now) {
  const progress = (now - start) / (end - start);
  if (action === "aim" && cell) return [{ kind: "aim", at, to: centreOf(cell), side, age: progress }];
  if (action !== "throw") return [];
  const landing = cell ?? events.find(({ event, ms }) => event === "blast" && ms === end)?.cell;
  const to = landing ? centreOf(landing) : ahead(at, heading, STRAY_CELLS);
  return [{ kind: "grenade", at, to, age: (progress - RELEASE) / (1 - RELEASE) }];
}

/**
 * @param {Film} film
 * @param {number} now
 * @param {Figure[]} figures
 */
export function effectsAt(film, now, figures) {
  const cast = new Map(figures.filter(({ presence }) => presence !== "unseen").map((figure) => [figure.id, figure]));
  const recent = film.events.filter(({ ms, event }) => ms <= now && now - ms < TEXT_MS && event !== "step");
  /** @type {Effect[]} */
  const effects = [];
  for (const action of film.actions) {
    const figure = action.start <= now && now < action.end && cast.get(action.soldier);
    if (figure && figure.presence === "in_sight") effects.push(...effectsOfAction(film, action, figure, now));
  }
  for (const { soldier, ms, count, words } of captionsUntil(film, now)) {
    const [figure, [text, colour, size]] = [cast.get(soldier), words];
    const said = { text: count > 1 ? `${text} ×${count}` : text, colour, size };
    if (figure) effects.push({ kind: "text", at: figure.at, soldier, ...said, age: (now - ms) / TEXT_MS });
  }
  for (const event of recent) {
    const [since, figure] = [now - event.ms, cast.get(event.soldier ?? "")];
    if (event.event === "blast" && event.cell && !isHarmless(event))
      effects.push({ kind: "blast", at: centreOf(event.cell), age: since / BLAST_MS });
    if (!figure) continue;
    const { at, id: soldier } = figure;
    if (event.event === "healed") effects.push({ kind: "healing", at, age: since / HEALING_MS });
    if (event.event === "struck") effects.push(...marksOf(event, figure, cast.get(event.by ?? ""), since));
    if (event.event === "shot") {
      const rolls = recent.filter(({ ms, by, impact }) => impact && ms === event.ms && by === soldier);
      if (!isBlow(event)) effects.push(...tracersOf(event, figure, rolls, since));
    }
  }
  return effects.filter(({ age }) => age >= 0 && age < 1);
}

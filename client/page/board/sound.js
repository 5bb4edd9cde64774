// The game's sounds, made from noise and tones. All is silent until the player's first click or key.

import { isBlow, isHarmless } from "../scene.js";

const MUTED_KEY = "wego.muted";
/** A longer stretch of film is a jump, and is not heard. */
const LONGEST_STRETCH_MS = 1000;
/** Sounds that may start for one stretch of film. */
const MOST_AT_ONCE = 5;
const VOLUME = 0.5;

/**
 * One part of a sound: a tone, or noise through a filter. Its pitch slides from `from` to `to` as it dies away.
 * @typedef {{ wave: OscillatorType | "noise", from: number, to?: number, ms: number, loud: number, after?: number }} Part
 */

/** @type {(pitches: number[], gap: number, ms: number) => Part[]} */
const tune = (pitches, gap, ms) =>
  pitches.map((from, at) => ({ wave: "triangle", from, ms, loud: 0.2, after: at * gap }));

/** @type {(pitch: number, ms: number, after?: number) => Part[]} */
const report = (pitch, ms, after = 0) => [
  { wave: "noise", from: pitch, to: 300, ms, loud: 0.5, after },
  { wave: "sine", from: pitch / 22, to: 45, ms: ms * 0.6, loud: 0.45, after },
];

/** @type {(afters: number[]) => Part[]} */
const clicks = (afters) => afters.map((after) => ({ wave: "noise", from: 5200, to: 2400, ms: 35, loud: 0.2, after }));

/** @type {Record<string, Part[]>} */
const SOUNDS = {
  order: [{ wave: "triangle", from: 740, to: 980, ms: 70, loud: 0.13 }],
  refused: [0, 110].map((after) => ({ wave: "square", from: 170, to: 140, ms: 90, loud: 0.06, after })),
  ready: tune([523, 784], 80, 170),
  planning: tune([659, 880], 120, 320),
  urgent: [{ wave: "sine", from: 1180, ms: 90, loud: 0.18 }],
  victory: tune([392, 523, 659, 784, 1047], 130, 650),
  defeat: tune([392, 349, 311, 233], 230, 800),
  pistol: report(5200, 130),
  rifle: report(4200, 220),
  marksman: report(3200, 480),
  burst: [0, 70, 140].flatMap((after) => report(4600, 130, after)),
  hit: [{ wave: "sine", from: 190, to: 60, ms: 120, loud: 0.4, after: 40 }],
  fall: [{ wave: "noise", from: 520, to: 110, ms: 280, loud: 0.6, after: 330 }],
  blast: [
    { wave: "noise", from: 2200, to: 70, ms: 1100, loud: 0.9 },
    { wave: "sine", from: 95, to: 28, ms: 700, loud: 0.8 },
  ],
  reload: clicks([0, 110]),
  handle: clicks([0]),
  heal: tune([880, 1175], 90, 200),
  step: [{ wave: "noise", from: 700, to: 250, ms: 55, loud: 0.08 }],
};

let muted = false;
let audio = /** @type {{ context: AudioContext, out: GainNode, noise: AudioBuffer } | null} */ (null);

try {
  muted = localStorage.getItem(MUTED_KEY) === "true";
} catch {
  // A browser that keeps nothing starts with the sound on.
}

function wake() {
  if (muted || !navigator.userActivation.hasBeenActive) return null;
  if (!audio) {
    const context = new AudioContext();
    const noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
    noise.copyToChannel(
      Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
      0,
    );
    const out = new GainNode(context, { gain: VOLUME });
    out.connect(context.createDynamicsCompressor()).connect(context.destination);
    audio = { context, out, noise };
  }
  if (audio.context.state === "suspended") audio.context.resume().catch(() => {});
  return audio;
}

/** @param {string} name */
function play(name) {
  const awake = wake();
  if (!awake) return;
  const { context, out, noise } = awake;
  for (const { wave, from, to = from, ms, loud, after = 0 } of SOUNDS[name] ?? []) {
    const start = context.currentTime + after / 1000;
    const [end, envelope] = [start + ms / 1000, new GainNode(context, { gain: 0 })];
    const source =
      wave === "noise"
        ? new AudioBufferSourceNode(context, { buffer: noise, loop: true })
        : new OscillatorNode(context, { type: wave });
    const pitched = source instanceof OscillatorNode ? source : source.connect(context.createBiquadFilter());
    const { frequency } = /** @type {OscillatorNode | BiquadFilterNode} */ (pitched);
    frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
    envelope.gain.setValueAtTime(0, start).linearRampToValueAtTime(loud, start + 0.004);
    envelope.gain.exponentialRampToValueAtTime(0.001, end);
    pitched.connect(envelope).connect(out);
    source.start(start);
    source.stop(end);
  }
}

/** @type {(event: FilmEvent, film: Film) => string | undefined} */
function soundOf(happened, { cast }) {
  const { event, mode, weapon, damage, deed, soldier } = happened;
  if (isBlow(happened) || isHarmless(happened)) return "handle";
  if (event === "shot")
    return mode === "burst" ? mode : ["pistol", "marksman"].find((each) => weapon?.includes(each)) || "rifle";
  if (event === "struck") return damage ? "hit" : undefined;
  if (event === "step") return cast.find(({ id }) => id === soldier)?.side === "own" ? "step" : undefined;
  if (deed === "reloaded") return "reload";
  if (event === "armed" || ["stowed", "opened", "looted", "opened_door", "closed_door"].includes(deed ?? ""))
    return "handle";
  return /** @type {Record<string, string>} */ ({ died: "fall", blast: "blast", healed: "heal" })[event];
}

/**
 * Plays what happens from `fromMs` until just before `toMs`. Going back, or jumping ahead, is silent.
 * @type {(film: Film, fromMs: number, toMs: number) => void}
 */
export function playSounds(film, fromMs, toMs) {
  if (muted || toMs - fromMs > LONGEST_STRETCH_MS) return;
  const heard = film.events.filter(({ ms }) => ms >= fromMs && ms < toMs).flatMap((each) => soundOf(each, film) ?? []);
  [...new Set(heard)].slice(0, MOST_AT_ONCE).forEach(play);
}

/** @param {"order" | "refused" | "ready" | "planning" | "urgent" | "victory" | "defeat"} name */
export const playCue = (name) => play(name);

export const isMuted = () => muted;

/** @param {boolean} on */
export function setMuted(on) {
  muted = on;
  if (audio) audio.out.gain.value = on ? 0 : VOLUME;
  try {
    localStorage.setItem(MUTED_KEY, String(on));
  } catch {
    // It then holds until the page is closed.
  }
}

// Where his corpses lie, and how to get to a place, in words.

import { scene } from "../scene.js";
import { count, titleOf } from "../words.js";
import { msLeft } from "./countdown.js";

export const ownCorpses = () => scene.state?.corpses.filter((corpse) => msLeft(corpse) > 0) ?? [];

/** @param {Place | Corpse} way */
export function directions({ exits_away, via }) {
  if (exits_away === null) return "No exits lead there from here.";
  if (via === null) return "You are there now.";
  if (exits_away === 1) return `It is next door: take the exit to ${titleOf(via)}.`;
  return `It is ${count(exits_away, "exit")} away: first take the exit to ${titleOf(via)}.`;
}

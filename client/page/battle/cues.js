// Sounds for the turns of a battle that have no picture.

import { playCue } from "../board/sound.js";
import { mayOrder, scene, watchers } from "../scene.js";
import { msLeft, URGENT_MS } from "./top.js";

let [lastTurn, alarm] = ["", 0];

function followBattle() {
  const battle = scene.state?.battle;
  const left = msLeft(performance.now());
  clearTimeout(alarm);
  if (left !== null && left > URGENT_MS && !battle?.ready)
    alarm = window.setTimeout(() => playCue("urgent"), left - URGENT_MS);
  if (!battle || battle.vantage || scene.showing || scene.state?.replay) return;
  const turn = `${battle.id} ${battle.round} ${battle.phase}`;
  if (turn === lastTurn) return;
  lastTurn = turn;
  if (battle.ending?.winner) playCue(battle.ending.winner === battle.team ? "victory" : "defeat");
  else if (battle.phase === "planning" && mayOrder()) playCue("planning");
}

export const setUpCues = () => void watchers.push(followBattle);

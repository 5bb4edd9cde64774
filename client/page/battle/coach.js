// Teaches a first battle: moving, Ready, shooting and overwatch, each when it is of use.

import { button, byId, fill, make } from "../dom.js";
import { changed, isDeploying, isFoe, listeners, mayOrder, scene } from "../scene.js";

/** @typedef {{ name: string, orders: string[], title: string, text: string, needsEnemy?: boolean }} Lesson */

/** @type {Lesson[]} */
const LESSONS = [
  {
    name: "move",
    orders: ["move"],
    title: "Give a soldier somewhere to go",
    text: "Click the ground to walk there, or double-click to run. Nobody moves yet: you are only planning. Pick another soldier by his number.",
  },
  {
    name: "ready",
    orders: [],
    title: "Say that you are ready",
    text: "The enemy plans in secret too. Press Ready, and all plans play out at the same time.",
  },
  {
    name: "shoot",
    orders: ["shoot", "shoot_cell"],
    title: "An enemy is in sight",
    text: "Click him to plan a shot. The reticle gives the chance to hit, which rises with a closer or calmer shot, and falls if he has cover.",
    needsEnemy: true,
  },
  {
    name: "watch",
    orders: ["watch", "watch_in"],
    title: "Cover a gap with overwatch",
    text: "Press Watch as a soldier's last order. He shoots the first enemy who moves through the light of his sight.",
  },
];
const SEARCH = {
  name: "search",
  title: "Find the enemy",
  text: "You see only what your soldiers see. Move them on from cover to cover, and press Ready.",
};

const learnt = new Set(localStorage.getItem("learnt")?.split(" "));

/** @param {string[]} names */
function learn(names) {
  for (const name of names) learnt.add(name);
  localStorage.setItem("learnt", [...learnt].join(" "));
}

export function teachAgain() {
  learnt.clear();
  learn([]);
  changed();
}

listeners.push(({ event }) => event === "round_played" && learnt.has("move") && learn(["ready"]));

/** @param {Battle} battle */
export function showCoach(battle) {
  /** @type {Set<string>} */
  const given = new Set(battle.plan.flatMap(({ actions }) => actions.map(({ order }) => order.order)));
  const done = LESSONS.filter(({ name, orders }) => !learnt.has(name) && orders.some((order) => given.has(order)));
  if (done.length > 0 && battle.phase === "planning") learn(done.map(({ name }) => name));
  const left = LESSONS.filter(({ name }) => !learnt.has(name));
  const lesson = left.find(({ needsEnemy }) => !needsEnemy || battle.soldiers.some(isFoe)) ?? SEARCH;
  const teaches =
    left.length > 0 && mayOrder() && !isDeploying() && battle.phase === "planning" && !battle.ready && !scene.inspected;
  byId("hud").dataset.lesson = teaches ? lesson.name : "";
  if (!teaches) return fill("coach");
  const skip = () => {
    learn(LESSONS.map(({ name }) => name));
    changed();
  };
  const touches = matchMedia("(pointer: coarse)").matches;
  fill(
    "coach",
    make(
      "div.row",
      make("span.badge", `${LESSONS.length - left.length + 1} of ${LESSONS.length}`),
      make("strong.grow", lesson.title),
      button("No tips", skip, { title: "The legend (L) brings them back" }),
    ),
    make("p", touches ? lesson.text.replaceAll("Click", "Tap").replaceAll("click", "tap") : lesson.text),
  );
}

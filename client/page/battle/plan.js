// The plan: a bar for each selected soldier, and the first one's orders.

import { button, byId, capital, fill, make } from "../dom.js";
import { isDeploying, leader, leadersQueue, scene } from "../scene.js";
import { directionName, itemName, postureName, price, seconds } from "../words.js";
import { plan } from "./actions.js";

const ATTACKS = ["shoot", "shoot_cell", "throw", "watch", "watch_in"];
/** @type {Record<string, string>} */
const NAMES = { medicate: "Use", stow: "Equip", loot: "Take", switch: "Switch weapon", exit: "Take the exit" };

/** @param {Queue} queue */
export const spentBy = ({ end, actions }) => ({
  ms: end,
  points: actions.reduce((sum, { points }) => sum + points, 0),
});

/** @param {Action} action */
function describe({ order, route, steps, start, end }) {
  const known = [
    ...(leader()?.items ?? []),
    ...(leadersQueue()?.gear.items ?? []),
    ...scene.piles.flatMap(({ items }) => items),
  ];
  const item = known.find(({ id }) => id === order.item);
  if (order.order === "move") {
    const length = route && steps > 0 && steps < route.length ? `${steps} of ${route.length}` : (route?.length ?? "");
    return `${capital(order.gait ?? "")} ${length}${order.long ? ", and keep going" : ""}`;
  }
  if (order.order === "watch") return order.standing ? "Keep watching" : "Watch";
  if (order.order === "watch_in" || order.order === "engage")
    return `${order.order === "engage" ? "Engage" : "Watch"} (${order.mode})`;
  if (order.order === "door") return order.open ? "Open the door" : "Close the door";
  if (order.order === "treat") return `Treat ${scene.figures.find(({ id }) => id === order.target)?.name ?? ""}`;
  if (order.order === "deploy" && order.facing) return `Start here, facing ${directionName(order.facing)}`;
  if (order.mode && leadersQueue()?.weapon?.magazine === 0) return "Strike";
  if (order.order === "pose" && order.posture) return capital(postureName(order.posture));
  if (order.order === "turn" && start === 0 && end === 0 && order.facing === leader()?.facing) return "Stay here";
  if (order.facing) return `Face ${directionName(order.facing)}`;
  if (order.mode) return order.mode === "burst" ? "Burst" : `${capital(order.mode)} shot`;
  const verb = order.slot === "inventory" ? "Pack" : (NAMES[order.order] ?? capital(order.order));
  const thing = item ? itemName(item.kind).toLowerCase() : order.order === "loot" && "all";
  return [verb, thing].filter(Boolean).join(" ");
}

/**
 * @param {string} kind
 * @param {string} text
 * @param {number} start
 * @param {number} end both as shares of the budget
 */
function stretch(kind, text, start, end) {
  const element = make(`div.${kind}`, text);
  Object.assign(element.style, { left: `${start * 100}%`, width: `${(end - start) * 100}%` });
  return element;
}

/**
 * @param {Battle} battle
 * @param {Queue} queue
 */
function timeline({ limits: { round_ms, points }, soldiers }, queue) {
  let spent = 0;
  const stretches = queue.actions.map((action, index) => {
    const [start, end] = points
      ? [spent / points, (spent += action.points) / points]
      : [action.start / round_ms, action.end / round_ms];
    return (
      end > start && stretch(ATTACKS.includes(action.order.order) ? "attack" : "other", `${index + 1}`, start, end)
    );
  });
  const waits = queue.waits.map(({ start, end }) => stretch("wait", "", start / round_ms, end / round_ms));
  const carried = queue.carried && stretch("carried", "carries on", 0, points ? 1 : queue.end / round_ms);
  const waited = queue.waits.reduce((sum, { start, end }) => sum + end - start, 0);
  const used = points ? `${spent} of ${points} AP` : `${seconds(queue.end)} · ${seconds(round_ms - queue.end)} left`;
  const { number, name } = soldiers.find(({ id }) => id === queue.soldier) ?? {};
  const bar = make("div.bar", carried, ...stretches, ...(points ? [] : waits));
  bar.style.setProperty("--ticks", `${points ?? round_ms / 1000}`);
  return make(
    "div.timeline",
    make("span.grow", make("b", `${number ?? ""} `), name),
    bar,
    make("span.budget", used, waited > 0 && make("span.warn", ` waits ${seconds(waited)}`)),
  );
}

/** @param {Action} action */
function noteOn({ start, end, points, skipped }) {
  const cost = price({ ms: end - start, points });
  return skipped ? `${end > start ? `${cost}, then ` : ""}${skipped}` : cost;
}

/** @param {Action} action */
const isFree = ({ order, skipped }) => !skipped && ["deploy", "engage"].includes(order.order);

/**
 * Like orders in a row share a chip.
 * @param {Queue} queue
 */
function orderChips({ actions }) {
  const keys = actions.map((action) => `${describe(action)} ${noteOn(action)}`);
  return actions.flatMap((action, index) => {
    if (keys[index] === keys[index - 1]) return [];
    let last = index;
    while (keys[last + 1] === keys[index]) last += 1;
    const [numbers, times] =
      last > index ? [`${index + 1}–${last + 1}`, ` ×${last - index + 1}`] : [`${index + 1}`, ""];
    const title = make("b", `${numbers}. ${describe(action)}${times} `);
    const each = times && !action.skipped && " each";
    return [make(action.skipped ? "span.chip.skipped" : "span.chip", title, !isFree(action) && noteOn(action), each)];
  });
}

/** @param {Queue} queue */
function carriedChips({ carried }) {
  if (!carried) return [];
  const doings = [carried.route.length > 0 && `${carried.gait === "run" ? "running" : "walking"} his route`];
  const text = `He keeps ${[...doings, carried.watch && "watching"].filter(Boolean).join(", then ")}.`;
  const stop = button("Stop", () => plan("halt", { soldiers: scene.selected }), { title: "Any new order does too" });
  return [make("span.chip", text), stop];
}

/** @param {Battle} battle */
function hint({ location, phase }) {
  if (phase === "playback") return "Orders can be given once planning opens.";
  const click = matchMedia("(pointer: coarse)").matches ? "Tap" : "Click";
  const right = click === "Tap" ? "" : `, right-click to ${location ? "loot or attack" : "turn"}`;
  if (isDeploying() && scene.tool === "move") return `${click} a cell of the marked zone to put him there${right}.`;
  return {
    move: `${click} to walk, double-${click.toLowerCase()} to run${right}.`,
    shoot: `${click} an enemy or a cell. The numbers are chances to hit.`,
    turn: `${click} where he should look.`,
    interact: `${click} a corpse, a container, a door, a comrade to treat, an exit or an enemy.`,
    throw: `${click} where the grenade should land.`,
  }[scene.tool];
}

/** @param {Battle} battle */
function whyNoPlan({ joining, phase, resigned }) {
  if (joining) return "You join this battle when the next round is planned.";
  if (phase === "over") return "The battle is over.";
  return resigned ? "You have resigned. Stay to watch, or leave." : "Nobody of yours is left. Stay to watch, or leave.";
}

/** @param {Battle} battle */
export function showPlan(battle) {
  const queue = battle.phase === "over" || battle.resigned ? undefined : leadersQueue();
  const selected = queue && battle.phase !== "travelling" && !isDeploying() ? scene.selected : [];
  const queues = selected.flatMap((id) => battle.plan.filter(({ soldier }) => soldier === id));
  fill("timelines", ...queues.map((each) => timeline(battle, each)));
  byId("tools").hidden = !queue;
  if (!queue) return fill("plan", make("p.dim", whyNoPlan(battle)));
  const chips = [...carriedChips(queue), ...orderChips(queue)];
  const hinting = chips.length === 0 || !["move", "shoot"].includes(scene.tool);
  fill("plan", ...(hinting ? [make("span.dim", hint(battle))] : chips));
  byId("plan").scrollLeft = hinting ? 0 : byId("plan").scrollWidth;
}

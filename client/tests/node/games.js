// Small games that the page's tests play.

import { openPage, playerFlags, startPlay, startPuppet, startServer } from "./rig.js";

export const modes = (ruleset, map, squad, teams = 2) => `default = "duel"
  modes.duel = { ruleset = "${ruleset}", teams = ${teams}, maps = ["${map}"], squads = ["${squad}"] }`;

export const SURE_HITS = [
  "fire.min_chance=100",
  "fire.max_chance=100",
  "fire.dodge_per_agility=0",
  "fire.critical_damage=100",
];

/** One against one, in plain sight. */
export const RANGE = {
  "maps/range.txt":
    "..................\n..................\n1................2\n..................\n..................\n",
  "squads.toml": `one.soldiers = [{ name = "Solo", items = ["rifle", "rifle-rounds"] }]`,
  "modes.toml": modes("timeline", "range", "one"),
};

/** Three against three, with a wall in each half. */
export const court = (ruleset = "timeline") => ({
  "maps/court.txt": `....................
....#..........#....
1..................2
1..................2
1..................2
....................
....................
`,
  "squads.toml": `three.soldiers = [${["Ash", "Birch", "Cedar"]
    .map((name) => `{ name = "${name}", items = ["rifle", "pistol", "rifle-rounds", "grenade", "medkit"] }`)
    .join(", ")}]`,
  "modes.toml": modes(ruleset, "court", "three"),
});

export const WORLD = {
  "maps/strip.txt": "..........\n".repeat(5),
  "npcs.toml": `hare = { name = "Hare", aggressive = false, health = 1, respawn_seconds = 9999, items = ["boots"] }`,
  "world.toml": `ruleset = "action-points"\nstart = "town"\ncapacity = 9\ncorpse_minutes = 60\nred_seconds = 300\ntruce_seconds = 30
    basic_weapon = "pistol"\nstart_items = ["pistol", "pistol-rounds"]
    locations.town = { map = "strip", hospital = [5, 2], exits = [{ to = "field", cells = [[9, 2]] }] }
    locations.field = { map = "strip", exits = [{ to = "town", cells = [[0, 2]] }], npcs = [{ kind = "hare", at = [7, 0] }] }`,
};

export const arrive = async (t, server, name, options) =>
  openPage(t, await startPlay(t, playerFlags(server, name)), options);

/**
 * Ann at her screen against Bob, who does what the test tells him. `at` turns a column counted from
 * her own edge into a cell.
 */
export async function startDuel(t, files, settings = [], options = {}) {
  const server = await startServer(t, files, settings);
  const [ann, bob] = await Promise.all([arrive(t, server, "Ann", options), startPuppet(t, server, "Bob")]);
  await bob.command("quick_match");
  await ann.press("Quick match");
  const { soldiers } = await ann.planning(1);
  const squad = soldiers.filter(({ side }) => side === "own");
  const width = await ann.sees(({ map }) => map.width);
  const at = (column, row) => [squad[0].cell[0] === 0 ? column : width - 1 - column, row];
  await ann.page.waitForTimeout(450);
  /** Both are ready, after Bob has given his first soldier these orders. */
  async function playRound(...orders) {
    const { plan } = await bob.until(({ battle }) => battle?.phase === "planning" && battle);
    for (const order of orders) await bob.command("order", { soldiers: [plan[0].soldier], order });
    await bob.command("ready", { ready: true });
    await ann.page.getByRole("button", { name: "Ready" }).click();
    await ann.sees(({ showing }) => showing);
  }
  return { server, ann, bob, squad, at, playRound };
}

/** Shoots at whoever is in sight, round after round. */
export async function fightToTheEnd(player, firstRound) {
  for (let round = firstRound; ; round += 1) {
    const { ending, soldiers } = await player.planning(round);
    if (ending) return;
    const target = soldiers.find(({ side, presence }) => side === "enemy" && presence === "in_sight");
    for (let shot = 0; target && shot < 4; shot += 1) await player.clickAgain(target.cell);
    await player.page.keyboard.press("r");
    await player.page.keyboard.press(" ");
  }
}

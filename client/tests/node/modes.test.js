import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { cellsSeen } from "../../page/board/vision.js";
import { SURE_HITS, arrive } from "./games.js";
import { PHONE, startPuppet, startServer } from "./rig.js";

const KEEP = {
  "maps/keep.toml": `[zones]
hall = { boxes = [[[7, 1], [9, 3]]] }
den = { boxes = [[[16, 0], [17, 2]]] }
deploy-1 = { boxes = [[[0, 0], [3, 4]]] }
deploy-2 = { boxes = [[[17, 0], [17, 4]]] }`,
  "maps/keep.txt": `......#####....#..
1.....w...#....#.2
1.....d...#....#.2
1.....#...#....#.2
......#####....#..
..............##..
...............d..
`,
  "modes.toml": `default = "keep"
[modes.keep]
ruleset = "close-quarters"
maps = ["keep"]
deployment = true
scores = "all"
[[modes.keep.sides]]
title = "Raiders"
spawn = 1
squads = ["pair"]
budget = 130
max_soldiers = 3
objectives = [{ kind = "hold", zones = ["hall"], to_win = 2 }]
[[modes.keep.sides]]
title = "Wardens"
spawn = 2
squads = ["pair"]
objectives = [{ kind = "survive", rounds = 9, zone = "den" }]`,
  "squads.toml": `pair.soldiers = [{ name = "Ash", class = "breacher", items = ["smoke"] }, { name = "Birch", class = "medic", items = [] }]`,
};

const snap = ({ page }, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });

async function playRound(player, next) {
  await player.page.keyboard.press(" ");
  await player.sees(({ showing }) => showing);
  await player.page.keyboard.press("Escape");
  return player.planning(next);
}

test("a squad is built and deployed, breaches a wall under smoke and holds the zone", async (t) => {
  const ann = await arrive(t, await startServer(t, KEEP, SURE_HITS), "Ann");
  await ann.shows("#briefing", /Your side.*Raiders.*Wardens.*Hold hall/);
  await ann.press("Build your own");
  await ann.press("+ Breacher");
  await ann.press("Dismiss the Breacher");
  await ann.press("+ Medic");
  await ann.page
    .getByRole("button", { name: /^Dismiss/ })
    .first()
    .click();
  await ann.press("+ Breacher");
  await ann.page.getByLabel("Buy for the Breacher").selectOption("smoke");
  await ann.shows(".builder", "26 of 130 points left");
  assert.ok(await ann.page.getByRole("button", { name: "+ Scout" }).isDisabled());
  await ann.press("Easy");
  await snap(ann, "builder");
  await ann.press("Play the computer");

  await ann.planning(0);
  await ann.shows("#top", "Deployment");
  await ann.shows("#goals", /Your side.*Hold hall.*Wardens.*round 9/);
  await ann.page.locator(".member", { hasText: "Medic" }).click();
  await ann.clickAgain([5, 2]);
  await ann.shows("#toast", "only inside the marked zone");
  await ann.clickAgain([3, 2]);
  await ann.plans(/Start here, facing east/);
  await ann.page.locator(".member", { hasText: "Breacher" }).click();
  await ann.clickAgain([2, 0]);
  await ann.clickAgain([2, 1]);
  await ann.figure({ name: "Breacher", cell: [2, 1] });
  await snap(ann, "deployment");
  await ann.page.keyboard.press(" ");
  const { soldiers } = await ann.planning(1);
  assert.deepEqual(soldiers.map((his) => [his.name, his.cell, his.class.full_health]).sort(), [
    ["Breacher", [2, 1], 110],
    ["Medic", [3, 2], 90],
  ]);

  await ann.press("Throw charge");
  await ann.clickAgain([6, 1]);
  await ann.press("Throw smoke");
  await ann.clickAgain([2, 3]);
  await ann.plans(/Throw charge/, /Throw smoke/);
  const { hazards } = await playRound(ann, 2);
  assert.deepEqual(
    hazards.map(({ smoke, cell }) => [smoke, cell]),
    [[true, [2, 3]]],
  );
  await ann.sees(({ map }) => map.rows[1][6] === ".");
  await snap(ann, "breached");

  await ann.press("Engage");
  await ann.clickAgain([8, 1]);
  await ann.page.keyboard.press("w");
  await ann.plans(/Engage \(single\)/, /Walk/, /Watch \(single\)/);
  await playRound(ann, 3);
  await ann.shows("#score", "10");
  await ann.shows("#log", "Your side scored 1 point.");
  await snap(ann, "scored");
  await playRound(ann, 4);
  await ann.shows("#ending", /Victory.*Objective achieved: Hold hall for 2 points.*No losses · 2 points/);
  await snap(ann, "ending");

  await ann.press("Watch replay");
  await ann.sees(
    ({ goals, surroundings }) => goals.length === 2 && surroundings.fixtures.every(({ ground }) => ground === "high"),
  );
  await ann.shows("#title", "Round 1 of 3");
  await ann.press("Later");
  await ann.sees(
    ({ surroundings }) =>
      surroundings.hazards.length === 1 && surroundings.fixtures.some(({ ground }) => ground === "free"),
  );
});

test("by JSON a door is opened and closed, a comrade is treated, and the page's sight in smoke is the game's", async (t) => {
  const bob = await startPuppet(
    t,
    await startServer(t, KEEP, ["items.grenades.smoke.damage=5", "items.grenades.smoke.smoke_ms=20000"]),
    "Bob",
  );
  await bob.command("play_computer", { team: "1", strength: "easy" });
  const planning = (round) =>
    bob.until(({ battle }) => battle?.round === round && battle.phase === "planning" && battle);
  const next = async (round) => (await bob.command("ready", { ready: true })) && planning(round);
  const [ash, birch] = (await planning(0)).soldiers.toSorted((one, other) => one.name.localeCompare(other.name));
  await bob.command("go", { soldiers: [ash.id, birch.id], cell: [3, 2] });
  await bob.command("order", { soldiers: [birch.id], order: { order: "pose", posture: "crouch" } });
  const first = await next(1);
  assert.equal(first.soldiers.find(({ id }) => id === birch.id).posture, "crouch");

  const smoke = ash.items.find(({ kind }) => kind === "smoke").id;
  await bob.command("order", { soldiers: [ash.id], order: { order: "throw", item: smoke, cell: [3, 2] } });
  await bob.command("interact", { soldier: ash.id, cell: [6, 2] });
  const again = await bob.command("interact", { soldier: ash.id, cell: [6, 2] });
  assert.equal(again.battle.plan.find(({ soldier }) => soldier === ash.id).actions.at(-1).order.open, false);
  await bob.command("take_back", { soldiers: [ash.id] });
  const second = await next(2);
  const map = await bob.command("map");
  assert.ok(map.rows[2][6] === "." && second.obstacles_found !== first.obstacles_found);
  const smoky = new Set(second.hazards[0].cells.map(([x, y]) => y * map.width + x));
  const from = [
    [0, 0],
    [3, 2],
    [5, 4],
    [8, 2],
    [0, 4],
  ].flatMap((cell) => ["E", "W", "SE"].map((facing) => ({ cell, facing, posture: "stand" })));
  const { each } = await bob.command("sight", { from, each: true, range: 6 });
  from.forEach((eye, index) => assert.deepEqual(cellsSeen(map, eye, { range: 6, smoke: smoky }), new Set(each[index])));

  await bob.command("interact", { soldier: ash.id, cell: [6, 2] });
  await bob.command("interact", { soldier: birch.id, cell: second.soldiers.find(({ id }) => id === ash.id).cell });
  await next(3);
  const log = (await bob.command("log")).lines.map(({ text }) => text).join(" ");
  for (const words of ["Your Ash opened a door.", "Your Ash closed a door.", "Your Ash got first aid."])
    assert.ok(log.includes(words), log);
});

test("on a phone the defence of the shipped assault is deployed, and its objectives are in a drawer", async (t) => {
  const ann = await arrive(t, await startServer(t), "Ann", PHONE);
  await ann.press(/^Assault/);
  await ann.press("Defenders");
  await ann.shows("#briefing", /Keep Commander alive.*Garrison/);
  await ann.press("Play the computer");
  await ann.planning(0);
  await ann.press("Suggest");
  await ann.plans(/Start here/);
  await ann.press("Goals");
  await ann.shows("#goals", /Your side.*10 rounds left.*Attackers.*Kill Commander/);
  assert.equal(await ann.page.evaluate("document.documentElement.scrollWidth"), PHONE.viewport.width);
});

test("whoever picks the intel up is marked, and carries it out", async (t) => {
  const modes = KEEP["modes.toml"]
    .replace("deployment = true", `loot = [{ zone = "cache", items = ["intel"] }]`)
    .replace(
      `kind = "hold", zones = ["hall"], to_win = 2`,
      `kind = "carry", item = "intel", from = "cache", zone = "hall"`,
    );
  const zones = `${KEEP["maps/keep.toml"]}\ncache = { cells = [[3, 2]] }`;
  const ann = await arrive(t, await startServer(t, { ...KEEP, "modes.toml": modes, "maps/keep.toml": zones }), "Ann");
  await ann.press("Play the computer");
  await ann.planning(1);
  await ann.page.keyboard.press("g");
  await ann.clickAgain([3, 2]);
  await ann.plans(/Run/, /Open/, /Take all/);
  await playRound(ann, 2);
  await ann.shows("#goals", /Carry the Intel.*has it/);
  await ann.shows("dialog[open]", "Intel");
  await ann.page.keyboard.press("i");
  await snap(ann, "carrier");
  await ann.clickAgain([7, 2]);
  await ann.plans(/Walk 5/);
  await playRound(ann, 3);
  await ann.shows("#ending", /Victory.*Carry the Intel from cache to hall/);
});

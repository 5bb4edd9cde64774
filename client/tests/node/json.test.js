// The JSON interface, through a gateway. All that passes is held to the schema.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { cellsSeen } from "../../page/board/vision.js";
import { SURE_HITS, WORLD, court, modes } from "./games.js";
import { startGateway } from "./hosting.js";
import { eventually, startServer } from "./rig.js";
import { arrive, mistakes, schema } from "./wire.js";

async function startBattle(t, files = court(), settings = []) {
  const gateway = await startGateway(t, await startServer(t, files, settings));
  const ann = await arrive(t, gateway.url, { name: "Ann" });
  await ann.command("play_computer");
  const { plan, soldiers } = await ann.planning(1);
  return { gateway, ann, ids: plan.map(({ soldier }) => soldier), soldiers };
}

const ordersOf = ({ battle }) => battle.plan.map(({ actions }) => actions.map(({ order }) => order.order));

test("a gateway serves the schema, which refuses what the game refuses", async (t) => {
  const { gateway, ann } = await startBattle(t);
  assert.deepEqual(await (await fetch(`${gateway.page}v1/schema.json`)).json(), schema);
  for (const wrong of [{ command: "redy" }, { command: "ready" }, { command: "ready", ready: true, redy: true }]) {
    assert.ok(mistakes("Command", wrong));
    assert.equal((await ann.send(wrong)).error, "malformed");
  }
});

test("commands are taken as Godot and Unity write them, and a misspelt key is named", async (t) => {
  const { ann, ids } = await startBattle(t);
  const godot = await ann.send(`{"v":1.0,"id":7.0,"command":"go","soldiers":["${ids[0]}"],"cell":[9.0,5.0]}`);
  assert.deepEqual([godot.ok, godot.id, ann.state.battle.plan[0].actions[0].route.at(-1)], [true, 7, [9, 5]]);
  const unity = { order: "reload", target: "", item: "", gait: "", waypoints: [], long: false };
  assert.ok((await ann.send({ command: "order", soldiers: [ids[1]], order: { ...unity, order: "switch" } })).ok);
  assert.equal((await ann.send({ command: "go", soldiers: ids, cell: [9.5, 5] })).error, "malformed");
  const order = { order: "move", giat: "run", waypoints: [[9, 0]] };
  assert.match((await ann.send({ command: "order", soldiers: [ids[2]], order })).text, /no key `giat`/);
  assert.deepEqual(ordersOf(ann.state), [["move"], ["switch"], []]);
});

test("one command sets the whole plan, or changes nothing", async (t) => {
  const { ann, ids } = await startBattle(t);
  await ann.command("order", { soldiers: ids, order: { order: "switch" } });
  const queue = (index, ...orders) => ({ soldier: ids[index], orders });
  const [crouch, watch] = [{ order: "pose", posture: "crouch" }, { order: "watch" }];
  const offTheMap = { order: "move", waypoints: [[99, 0]] };
  const refused = await ann.send({ command: "set_plan", queues: [queue(0, crouch), queue(1, crouch, offTheMap)] });
  assert.deepEqual([refused.ok, ordersOf(ann.state)], [false, [["switch"], ["switch"], ["switch"]]]);
  await ann.command("set_plan", { queues: [queue(0, crouch, watch), queue(2, watch)] });
  assert.deepEqual(ordersOf(ann.state), [["pose", "watch"], [], ["watch"]]);
  await ann.command("set_plan", { queues: [queue(1, crouch)], ready: true });
  const { film } = await ann.event("round_played");
  const posed = film.actions.filter(({ action, soldier }) => action === "pose" && ids.includes(soldier));
  assert.deepEqual(
    posed.map(({ soldier }) => soldier),
    [ids[1]],
  );
});

test("the changes are small and give the state, and each question has its shape", async (t) => {
  const { ann, ids } = await startBattle(t, court(), ["sight.range=9"]);
  const untimed = ({ battle, modes, squads }) => ({ modes, squads, battle: { ...battle, ms_left: 0 } });
  for (let round = 1; round <= 2; round += 1) {
    await ann.planning(round);
    const reply = await ann.command("order", { soldiers: [ids[0]], order: { order: "switch" } });
    const whole = await ann.command("state", { state: true });
    assert.ok(!reply.battle && JSON.stringify(reply).length < JSON.stringify(whole).length / 3);
    assert.deepEqual(untimed(whole.built), untimed(whole));
    const item = whole.battle.plan[0].gear.items.find((each) => each.class === "grenade").id;
    await ann.command("throw", { soldier: ids[0], item, cell: [9, 3] });
    await ann.command("chances", { soldier: ids[0], mode: "single" });
    for (const question of ["map", "forecast", "log"]) await ann.command(question);
    await ann.command("ready", { ready: true });
    await ann.event("round_played");
    await ann.command("recall", { round });
  }
  const { ruleset, items } = await ann.command("rules");
  assert.deepEqual([ruleset.sight.range, items.rifle.class, ann.state.squads.three.soldiers.length], [9, "weapon", 3]);
  const described = Object.keys(schema.$defs.ItemKind.properties);
  assert.deepEqual(new Set(Object.values(items).flatMap(Object.keys)), new Set(described));
});

test("the world's states and events have their shapes too", async (t) => {
  const { url } = await startGateway(t, await startServer(t, WORLD));
  const ann = await arrive(t, url);
  await ann.command("enter_world");
  await eventually(() => ann.state.battle?.phase === "travelling" && ann.state.company.length > 0);
  assert.equal((await ann.command("atlas")).places.length, 2);
  await ann.command("take_exit", { soldier: ann.state.battle.plan[0].soldier, cell: [9, 2] });
  await eventually(() => ann.state.battle?.place === "field");
});

test("a battle's end brings its replay, which the viewer shows; a stranger's is held to limits", async (t) => {
  const { ann, gateway } = await startBattle(t, court(), SURE_HITS);
  const { replay_file, rounds, battle } = await ann.fightToTheEnd();
  await ann.command("open_replay", { replay_file });
  assert.deepEqual([ann.state.replay.rounds, ann.state.replay.battle], [rounds, battle]);
  for (const side of [{}, { team: "1" }]) assert.ok((await ann.command("film", { round: 1, ...side })).film.events[0]);

  const file = Buffer.from(replay_file, "base64");
  const open = async (bytes) =>
    (await ann.send({ command: "open_replay", replay_file: bytes.toString("base64") })).text;
  const edited = (from, to) => Buffer.from(gunzipSync(file).toString().replace(from, to));
  const edits = [
    edited('"range":24', '"range":100'),
    edited('"Ash"', `"${"a".repeat(9999)}"`),
    edited('"events":[', `"events":[["obstacles",0,1,"${"s".repeat(20_000)}"],`),
  ];
  for (const large of [gzipSync(Buffer.alloc(100 << 20, " ")), gzipSync(file), ...edits])
    assert.match(await open(large), /too large to watch here/);
  assert.match(await open(file.subarray(0, file.length >> 1)), /cannot be unpacked/);
  assert.match((await ann.send({ command: "open_replay", path: "Cargo.toml" })).text, /opens no files/);

  const refusals = [];
  for (let viewer = 2; viewer <= 17; viewer += 1)
    refusals.push((await (await arrive(t, gateway.url)).send({ command: "open_replay", replay_file })).error);
  assert.deepEqual(refusals, [...Array(15), "busy"]);
});

for (const [ruleset, degrees] of [
  ["timeline", 90],
  ["timeline", 120],
  ["action-points", 120],
  ["action-points", 200],
]) {
  test(`the page works out sight as the game does: ${ruleset}, ${degrees} degrees`, async (t) => {
    let seed = degrees;
    const below = (most) => (seed = (seed * 48271) % 2147483647) % most;
    const row = (y) => Array.from({ length: 30 }, () => (y % 10 === 0 ? "." : "............sm##"[below(16)])).join("");
    const rows = Array.from({ length: 21 }, (_, y) => `.${row(y)}`);
    rows[0] = `111222${rows[0].slice(6)}`;
    const files = { ...court(), "maps/wood.txt": rows.join("\n"), "modes.toml": modes(ruleset, "wood", "three") };
    const { ann } = await startBattle(t, files, [`sight.cone_degrees=${degrees}`, "sight.range=14"]);
    const map = await ann.command("map");
    const facings =
      map.grid === "hex" ? ["E", "SE", "SW", "W", "NW", "NE"] : ["E", "SE", "S", "SW", "W", "NW", "N", "NE"];
    const pose = () => ({
      cell: [below(31), below(21)],
      facing: facings[below(facings.length)],
      posture: ["stand", "crouch", "prone"][below(3)],
    });
    assert.ok(map.rows.join("").split("#").length > 20);
    for (let batch = 0; batch < 4; batch += 1) {
      const from = Array.from({ length: 96 }, pose).filter(({ cell: [x, y] }) => map.rows[y][x] === ".");
      const { each } = await ann.command("sight", { from, each: true });
      from.forEach((eye, index) => assert.deepEqual(cellsSeen(map, eye), new Set(each[index]), JSON.stringify(eye)));
    }
  });
}

// The page as a gateway hosts it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { RANGE, SURE_HITS, WORLD, fightToTheEnd, modes } from "./games.js";
import { startGateway, startNginx } from "./hosting.js";
import { PHONE, atTheEnd, eventually, openPage, program, run, startPuppet, startServer } from "./rig.js";
import { arrive, changed, mistakes } from "./wire.js";

/** Each squad has one soldier in the open, and one in a nook that nobody else can see into. */
const NOOKS = {
  "maps/nooks.txt": "1......2......3\n...............\n##.#####.#####.\n##.#####.#####.\n1..###2..###3..\n",
  "squads.toml": `two.soldiers = [{ name = "Ash", items = ["rifle", "rifle-rounds"] }, { name = "Birch", items = ["rifle"] }]`,
  "modes.toml": modes("timeline", "nooks", "two", 3),
};

/** A phone, with all that it is sent in `stream`. A browser reports each failed connection, which is no fault here. */
async function openPhone(t, url) {
  const stream = [];
  function prepare(page) {
    page.removeAllListeners("console");
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => stream.push(payload)));
  }
  return Object.assign(await openPage(t, url, { ...PHONE, ignoreHTTPSErrors: true, prepare }), { stream });
}

const tap = ({ page }, name) => page.getByRole("button", { name }).first().tap();
const logins = ({ stream }) => stream.filter((text) => text.includes('"event":"joined"')).length;
const isHidden = ({ cell }) => cell[1] === 4;

test("two phones and a native client meet by a link behind nginx, and finish across a restart", async (t) => {
  const server = await startServer(t, NOOKS, ["arena.round_cap=4"]);
  const gateway = await startGateway(t, server, ["--proxy=127.0.0.1", "--drain=1s"]);
  const ann = await openPhone(t, await startNginx(t, server, gateway));
  await ann.page.getByLabel("Name").fill("Ann");
  await tap(ann, "Make a room");
  const link = await ann.page.locator("#room-link").textContent();
  const [bob, cyd] = await Promise.all([openPhone(t, link), startPuppet(t, server, "Cyd")]);
  await bob.page.getByLabel("Name").fill("Bob");
  await tap(bob, "Join the room");
  await ann.shows(".teams", "Bob");
  await cyd.command("join_room", { code: link.split("#room=")[1] });
  await tap(bob, "Ready");

  const phones = [ann, bob];
  const [nooks, unplayed] = [new Map(), [4, 1]];
  for (let round = 1; round <= 4; round += 1) {
    const { soldiers } = await cyd.until(
      ({ battle }) => battle?.round === round && battle.phase === "planning" && battle,
    );
    const hermit = soldiers.find((him) => him.side === "own" && isHidden(him));
    nooks.set(cyd, hermit);
    await cyd.command("go", { soldiers: [hermit.id], cell: unplayed });
    await cyd.until(({ battle }) => battle.plan_stands);
    await cyd.command("chat", { text: "for my team alone", team_only: true });
    for (const phone of phones) {
      const { soldiers } = await phone.planning(round);
      nooks.set(
        phone,
        soldiers.find((him) => him.side === "own" && isHidden(him)),
      );
      const fighter = soldiers.find((him) => him.side === "own" && him.presence === "in_sight" && !isHidden(him));
      const target = soldiers.find(({ side, presence }) => side === "enemy" && presence === "in_sight");
      if (fighter && target) await phone.act("interact", { soldier: fighter.id, cell: target.cell });
    }
    if (round === 2) {
      const planOf = (phone) => phone.sees(({ state }) => state.battle.plan_stands && state.battle.plan);
      const before = await Promise.all(phones.map(planOf));
      assert.equal(await gateway.stop(), 0);
      await ann.page.getByText("is lost").waitFor();
      await gateway.startAgain();
      await eventually(() => phones.every((phone) => logins(phone) === 2));
      for (const phone of phones) await phone.page.getByText("is lost").waitFor({ state: "hidden" });
      assert.deepEqual(await Promise.all(phones.map(planOf)), before);
    }
    await cyd.command("set_plan", { queues: [], ready: true });
    for (const phone of phones) await tap(phone, "Ready");
  }
  const { ending } = await cyd.until(({ battle }) => battle.ending && battle);
  const viewer = await arrive(t, gateway.url);
  for (const phone of phones) {
    assert.equal((await phone.planning(5)).ending.seed, ending.seed);
    const end = phone.stream.findIndex((text) => text.includes('"event":"ended"'));
    const [text, messages] = [phone.stream.slice(0, end).join(), phone.stream.map((each) => JSON.parse(each))];
    const secrets = [ending.seed, "for my team alone", `[${unplayed}]`];
    for (const [player, { id, cell, items }] of nooks) {
      const traces = [`[${cell}]`, `"soldier":"${id}"`, `{"id":"${id}","name"`, `{"id":"${items[0].id}","kind"`];
      assert.deepEqual(
        traces.map((trace) => text.includes(trace)),
        traces.map(() => player === phone),
        `${traces}`,
      );
    }
    for (const other of phones.filter((each) => each !== phone)) secrets.push(JSON.parse(other.stream[0]).secret);
    assert.deepEqual(
      secrets.filter((secret) => text.includes(secret)),
      [],
    );

    // Each film is the one that playing the battle again gives for that side.
    let state = null;
    await viewer.command("open_replay", { replay_file: messages[end].replay_file });
    for (const message of messages) {
      state = changed(state, message);
      assert.equal(mistakes("State", state), null);
      for (const { side, items, stats } of state.battle?.soldiers ?? []) assert.ok(side === "own" || !(items || stats));
      if (message.event !== "round_played") continue;
      const { film } = await viewer.command("film", { round: message.round, team: state.battle.team });
      assert.deepEqual(message.film.events, film.events);
    }
    assert.equal(messages.filter(({ event }) => event === "round_played").length, 4);
  }
});

/** A way to the gateway that can go dead without a word, as a phone's does when it sleeps or changes network. */
async function startRelay(t, gateway) {
  const sockets = [];
  const relay = createServer((near) => {
    const far = connect(gateway.address.split(":")[1], "127.0.0.1");
    for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  }).listen(0, "127.0.0.1");
  const reset = () => sockets.splice(0).forEach((socket) => socket.destroy());
  atTheEnd(t, () => (relay.close(), reset()));
  await once(relay, "listening");
  return {
    page: `http://127.0.0.1:${relay.address().port}/`,
    reset,
    cut: () => sockets.forEach((socket) => socket.unpipe()),
  };
}

test("he is back after a reload and a dead line, and his browser keeps the replay", async (t) => {
  const server = await startServer(t, RANGE, SURE_HITS);
  const gateway = await startGateway(t, server);
  const relay = await startRelay(t, gateway);
  const ann = await openPage(t, relay.page, { prepare: (page) => page.removeAllListeners("console") });
  await ann.press("Play the computer");
  const { id, soldiers } = await ann.planning(1);
  await ann.act("order", {
    soldiers: [soldiers.find(({ side }) => side === "own").id],
    order: { order: "pose", posture: "crouch" },
  });
  await ann.sees(({ state }) => state.battle.plan_stands);
  await ann.page.reload();
  assert.equal((await ann.planning(1)).id, id);
  await ann.plans(/crouch/i);

  relay.cut();
  await gateway.counts("players", 1);
  await ann.page.waitForTimeout(1100);
  await ann.page.evaluate(() => window.dispatchEvent(new Event("online")));
  await gateway.counts("players", 2);
  await ann.page.getByText("is lost").waitFor({ state: "hidden" });
  await fightToTheEnd(ann, 1);

  await gateway.stop("SIGKILL");
  await gateway.startAgain();
  relay.reset();
  await ann.page.goto(relay.page);
  await ann.press("Replays");
  const [download] = await Promise.all([ann.page.waitForEvent("download"), ann.press("Save")]);
  assert.ok(readFileSync(await download.path()).length > 0);
  await download.saveAs(`${server.folder}/saved.replay`);
  await run(program("wego-server"), "replay", "verify", `${server.folder}/saved.replay`);
  await ann.press("Watch");
  await ann.sees(({ showing }) => showing);
});

test("a traveller is put back in the world after the gateway's restart", async (t) => {
  const gateway = await startGateway(t, await startServer(t, WORLD), ["--drain=0s"]);
  const ann = await openPhone(t, gateway.page);
  await tap(ann, "Enter the world");
  await ann.figure({ side: "own" });
  await gateway.stop();
  await gateway.startAgain();
  await eventually(() => logins(ann) === 2);
  await ann.page.getByText("is lost").waitFor({ state: "hidden" });
  const { id } = await ann.figure({ side: "own" });
  await ann.act("go", { soldiers: [id], cell: [3, 0] });
  await ann.figure({ side: "own", cell: [3, 0] });
});

// A gateway's limits, and how it keeps players apart. Each test's addresses are all on loopback.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RANGE, court } from "./games.js";
import { startGateway, startNginx } from "./hosting.js";
import { eventually, program, run, start, startServer } from "./rig.js";
import { arrive, dial } from "./wire.js";

const from = (host, headers) => ({ localAddress: `127.0.0.${host}`, headers });
const forwarding = (address) => ({ "x-forwarded-for": address });

test("only the gateway's own pages, or those of listed sites, may connect", async (t) => {
  const server = await startServer(t);
  const own = await startGateway(t, server);
  await dial(t, own.url, { origin: `http://${own.address}` });
  await assert.rejects(dial(t, own.url, { origin: "https://other.example" }), /403/);
  await own.counts('refused_total{reason="origin"}', 1);
  const shared = await startGateway(t, server, ["--origin=https://Other.example/"]);
  await dial(t, shared.url, { origin: "https://other.example" });
  await assert.rejects(dial(t, shared.url, { origin: "null" }), /403/);
  for (const path of ["metrics", "command", "events"]) assert.equal((await fetch(own.page + path)).status, 404);
});

test("places are counted by the real address, directly and behind nginx", async (t) => {
  const server = await startServer(t);
  const gateway = await startGateway(t, server, ["--max-per-address=1", "--max-players=3", "--proxy=127.0.0.1"]);
  const secure = `${(await startNginx(t, server, gateway)).replace("https", "wss")}v1/play`;
  const first = await arrive(t, gateway.url, {}, from(2));
  for (const url of [gateway.url, secure]) await assert.rejects(dial(t, url, from(2, forwarding("192.0.2.1"))), /429/);
  await arrive(t, secure, {}, from(3));
  await arrive(t, secure, {}, from(4));
  await assert.rejects(dial(t, secure, from(5)), /503/);
  first.socket.close();
  await gateway.counts("players", 2);
  await eventually(() => arrive(t, secure, {}, from(2)).catch(() => false));
});

test("a message that is too large, no text, or not an open ends only its own connection", async (t) => {
  const { url } = await startGateway(t, await startServer(t));
  const bob = await arrive(t, url);
  for (const [message, code] of [
    [" ".repeat(2 << 20), 1009],
    [Buffer.from("{}"), 1003],
  ]) {
    const ann = await arrive(t, url);
    ann.socket.send(message);
    assert.match(await ann.closed, new RegExp(`^(${code}|1006)`));
  }
  for (const first of [
    { command: "state" },
    { command: "open", server: "127.0.0.1:9" },
    { command: "open", secret: "12" },
  ]) {
    const ann = await dial(t, url);
    assert.equal((await ann.send(first)).error, "malformed");
    assert.match(await ann.closed, /^1008 the first message/);
  }
  assert.equal((await bob.send("[".repeat(60_000))).error, "malformed");
  assert.equal((await bob.send({ command: "chat", text: "a".repeat(70_000) })).error, "too_large");
  await bob.command("state");
});

test("one who floods, works it hard or never reads is held back, and another plays on", async (t) => {
  const gateway = await startGateway(t, await startServer(t, {}, ["arena.round_cap=3"]));
  const [flooder, worker, deaf, ann] = await Promise.all(
    [2, 3, 4, 5].map((host) => arrive(t, gateway.url, {}, from(host))),
  );
  for (const each of [worker, deaf, ann]) await each.command("play_computer").then(() => each.planning(1));

  deaf.socket.pause();
  const asking = setInterval(() => void deaf.send({ command: "state", state: true }), 5);
  t.after(() => clearInterval(asking));
  const flood = Promise.all(Array.from({ length: 2000 }, (_, id) => flooder.send({ command: "state", id })));
  const eyes = Array.from({ length: 96 }, (_, x) => ({ cell: [x % 30, 8], facing: "E", posture: "stand" }));
  let answered = 0;
  const work = eventually(async () => {
    const { error } = await worker.send({ command: "sight", from: eyes });
    return error ?? void (answered += 1);
  });
  assert.equal((await ann.fightToTheEnd()).seed_matches, true);

  const refused = (await flood).filter(({ error }) => error === "too_fast");
  assert.ok(refused.length >= 300 && refused.every(({ id }) => id >= 300));
  assert.equal(await flooder.closed, "1008 you send too much");
  assert.deepEqual([await work, answered > 0], ["too_fast", true]);
  await eventually(async () => (await gateway.metric("players")) === 2);
});

test("a secret or a ticket is the only way to an account, and neither is logged", async (t) => {
  const key = "a-secret-that-is-only-for-these-tests";
  const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const signed = `${part({ alg: "HS256" })}.${part({ sub: "cyd", name: "Cyd", aud: "wego", exp: Math.floor(Date.now() / 1000) + 600 })}`;
  const ticket = `${signed}.${createHmac("sha256", key).update(signed).digest("base64url")}`;
  const server = await startServer(t, {
    ...RANGE,
    "server.toml": `auth.keys = [{ id = "a", algorithm = "HS256", secret = "${key}" }]`,
  });
  const { url, lines } = await startGateway(t, server);
  const [ann, namesake] = [await arrive(t, url, { name: "Ann" }), await arrive(t, url, { name: "Ann" })];
  await ann.command("play_computer");
  const { id, plan } = await ann.planning(1);
  assert.notEqual(namesake.state.account, ann.state.account);
  assert.equal((await namesake.send({ command: "halt", soldiers: [plan[0].soldier] })).error, "not_seated");

  const again = await arrive(t, url, { name: "Ann", secret: ann.secret }, from(2));
  assert.equal(again.state.battle.id, id);
  assert.equal((await ann.event("disconnected")).reason, "replaced");
  const accounts = [];
  for (const host of [3, 4]) accounts.push((await arrive(t, url, { ticket }, from(host))).state.account);
  assert.equal(accounts[0], accounts[1]);
  assert.ok(![ann.secret, ticket].some((secret) => lines.join().includes(secret)));
});

test("it drains: it is not ready, turns newcomers away, sends players off and ends", async (t) => {
  const gateway = await startGateway(t, await startServer(t, RANGE), ["--drain=3s"]);
  const ann = await arrive(t, gateway.url);
  await ann.command("play_computer");
  const { plan } = await ann.planning(1);
  await ann.command("go", { soldiers: [plan[0].soldier], cell: [9, 0] });
  await ann.event("plan_stands");
  assert.equal((await gateway.probe("/readyz")).status, 200);
  const stopped = gateway.stop();
  await gateway.counts("draining", 1);
  assert.deepEqual([(await gateway.probe("/readyz")).status, (await gateway.probe("/healthz")).status], [503, 200]);
  await assert.rejects(dial(t, gateway.url), /503/);
  assert.deepEqual([await ann.closed, await stopped], ["1012 the gateway is restarting", 0]);

  await gateway.startAgain();
  const back = await arrive(t, gateway.url, { secret: ann.secret });
  await eventually(() => back.state.battle.plan[0].actions[0]?.route.at(-1).join() === "9,0");
});

test("its players outlast a restart of the server", async (t) => {
  const server = await startServer(t, court(), ["arena.round_cap=2"]);
  const gateway = await startGateway(t, server);
  const ann = await arrive(t, gateway.url);
  await ann.command("play_computer");
  await ann.planning(1);
  await server.stop();
  await gateway.counts("players_offline", 1);
  await server.startAgain();
  await ann.event("disconnected");
  await ann.event("joined");
  await ann.fightToTheEnd();
  await gateway.counts("players_offline", 0);
});

test("an ending that went into a dead line is told again, and one that he has had is not", async (t) => {
  const { url } = await startGateway(t, await startServer(t, court(), ["arena.round_cap=1"]));
  for (const autoPong of [false, true]) {
    const ann = await arrive(t, url, {}, { autoPong });
    await ann.command("play_computer");
    const { battle } = await ann.fightToTheEnd();
    if (autoPong) await ann.event("idle");
    const back = await dial(t, url);
    await back.command("open", { secret: ann.secret });
    const told = await back.event(({ event }) => ["ended", "idle"].includes(event));
    assert.deepEqual([told.battle, !!told.replay_file], autoPong ? [undefined, false] : [battle, true]);
  }
});

test("endless fragments are a flood, which costs his neighbour nothing", async (t) => {
  const gateway = await startGateway(t, await startServer(t));
  const [ann, bob] = [await arrive(t, gateway.url), await arrive(t, gateway.url)];
  ann.socket.send("{", { fin: false });
  const emptyContinuation = Buffer.from([0, 0x80, 0, 0, 0, 0]);
  ann.socket._socket.write(Buffer.alloc(6 * 4e6, emptyContinuation));
  await gateway.counts('closed_total{reason="flood"}', 1);
  await bob.command("state");
});

// Loopback is always exempt, so this takes a network namespace, and root.
test("a server lets in all of its players once it lists the gateway, whose log says so", async (t) => {
  const setUp = "ip link set lo up && ip address add 192.0.2.1 dev lo && echo ready && exec sleep 600";
  const { child } = await start(t, "unshare", ["--net", "sh", "-c", setUp], /(ready)/);
  const inside = (name, flags) => [`--net=/proc/${child.pid}/ns/net`, program(name), ...flags.split(" ")];
  const { folder } = await startServer(t);
  for (const [port, exempt] of [
    [7001, "[]"],
    [7002, '["192.0.2.1/32"]'],
  ]) {
    const limits = `--set=net.sessions_per_address=2 --set=net.exempt=${exempt} --set=http=127.0.0.1:0 --set=round.playback_ms=0`;
    await start(
      t,
      "nsenter",
      inside("wego-server", `--listen=192.0.2.1:${port} --data-dir=${folder}/${port} ${limits}`),
      /(udp=)/,
    );
    const flags = `--server=192.0.2.1:${port} --listen=127.0.0.1:${port} --http=127.0.0.1:0`;
    const { lines } = await start(t, "nsenter", inside("wego-play", flags), /(listen=)/);
    const swarm = inside("wego-bots", `--gateway=ws://127.0.0.1:${port} --players=6 --duration=2s --think=100ms`);
    if (exempt === "[]") {
      const bots = spawn("nsenter", swarm);
      t.after(() => bots.kill("SIGKILL"));
      await eventually(() => lines.join().includes("net.exempt"));
    } else {
      await run("nsenter", ...swarm);
      assert.ok(!lines.join().includes("net.exempt"));
    }
  }
});

test("bots play through it and its kill, on no more threads and sockets than a few take", async (t) => {
  const server = await startServer(t, court(), ["arena.round_cap=6"]);
  const gateway = await startGateway(t, server, ["--exempt=127.0.0.1", "--max-per-address=2"]);
  const file = join(server.folder, "report.json");
  const flags = [`--gateway=${gateway.url}`, "--players=40", "--duration=12s", "--think=1s", `--json=${file}`];
  const swarm = run(program("wego-bots"), ...flags);
  await eventually(async () => (await gateway.metric("command_seconds_count")) > 200);
  const count = (what) => readdirSync(`/proc/${gateway.child.pid}/${what}`).length;
  assert.ok(count("task") <= 20 && count("fd") < 40 + 25, `${count("task")} threads, ${count("fd")} files`);
  await gateway.stop("SIGKILL");
  await gateway.startAgain();
  await swarm;
  const { errors, desyncs, reconnects, states_checked } = JSON.parse(readFileSync(file));
  assert.deepEqual([errors, desyncs, reconnects, states_checked >= 40], [0, 0, 40, true]);
});

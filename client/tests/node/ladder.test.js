import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RANGE, SURE_HITS, arrive } from "./games.js";
import { startGateway } from "./hosting.js";
import { eventually, openPage, playerFlags, startPlay, startPuppet, startServer } from "./rig.js";

const HTML = "<img src=x onerror=alert(1)>";
const ON_THE_RANGE = `ruleset = "timeline", teams = 2, maps = ["range"], squads = ["one"]`;
const WATCHED = `rated = true, rating_window = 1000, spectators = "anyone", rounds_late = 2`;
const GAME = {
  ...RANGE,
  "maps/range.txt": `${"..................\n1................2\n".repeat(2)}..................\n`,
  "modes.toml": `default = "ranked"
    modes.ranked = { ${ON_THE_RANGE}, ${WATCHED} }
    modes.letters = { ${ON_THE_RANGE}, planning_ms = 259200000, await_absent = true }
    modes.postcards = { ${ON_THE_RANGE}, planning_ms = 2000, await_absent = true, missed_turns = 99 }
    modes.pairs = { ${ON_THE_RANGE}, players_per_team = 2 }`,
};
const SETTINGS = [
  ...SURE_HITS,
  "items.weapons.rifle.damage=900",
  "limits.queries.burst=200",
  "limits.starts.burst=200",
];

const snap = ({ page }, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });

const pressIn = ({ page }, selector, hasText, name) =>
  page.locator(selector, { hasText }).getByRole("button", { name, exact: true }).click();

const planned = (puppet, round) =>
  puppet.until(({ battle }) => battle?.round === round && battle.phase === "planning" && battle);

async function playRound(puppets, round) {
  for (const puppet of puppets) await planned(puppet, round);
  for (const puppet of puppets) await puppet.command("ready", { ready: true });
}

async function shoot(puppet, round) {
  const { plan, soldiers } = await planned(puppet, round);
  const order = { order: "shoot", target: soldiers.find(({ side }) => side === "enemy").id, mode: "single" };
  await puppet.command("order", { soldiers: [plan[0].soldier], order });
}

test("matches by mail wait in the lobby, and he goes from one to the next without resigning", async (t) => {
  const server = await startServer(t, GAME, SETTINGS);
  const [ann, bob, eve] = await Promise.all([
    arrive(t, server, "Ann"),
    startPuppet(t, server, "Bob"),
    startPuppet(t, server, HTML),
  ]);
  await ann.press(/^Letters.*by mail/);
  await ann.shows("#briefing", "3 days for each turn");
  await ann.press("Quick match");
  await ann.shows("#waiting", "You may close the page");
  await snap(ann, "mail-queue");
  await ann.press("Back to the start");
  await ann.shows("#mail li", "In queue");
  const codes = [];
  for (let room = 0; room < 2; room += 1) {
    await ann.press("Make a room");
    await ann.shows("#waiting", "You may close the page");
    codes.push(await ann.page.locator("#room-code").textContent());
    await snap(ann, "mail-room");
    await ann.press("Back to the start");
  }
  assert.equal(codes[0].length, 8);
  await bob.command("quick_match", { mode: "letters" });
  await ann.shows("#mail li", /Your turn.*Against Bob.*Round 1.*(2 days 23 h|3 days) left/);
  await snap(ann, "mail-lobby");
  await pressIn(ann, "#mail li", codes[1], "Withdraw");
  await ann.page.locator("#mail li", { hasText: codes[1] }).waitFor({ state: "detached" });
  await eve.command("join_room", { code: codes[0] });
  await ann.shows("#mail", /2 waiting for you.*onerror/);
  assert.deepEqual([await ann.page.title(), await ann.page.locator("img").count()], ["(2) wego", 0]);

  await pressIn(ann, "#mail li", "Bob", "Play");
  await ann.planning(1);
  await ann.shows("#timer", /2 days 23 h|3 days/);
  await ann.page.keyboard.press("c");
  await ann.plans(/Crouch/);
  await ann.press("Ready");
  await ann.shows("#top", "You may close the page");
  await snap(ann, "mail-sent");
  await ann.press("Next match");
  await ann.shows("#players", "onerror");
  await ann.press("Matches");
  await ann.shows("#matches", /Your turn.*onerror.*Waiting.*waiting for Bob/);
  await snap(ann, "mail-switch");
  await pressIn(ann, "#matches li", "Bob", "Open");
  await ann.plans(/Crouch/);
  await ann.press("Lobby");
  await ann.shows("#mail", "1 waiting for you");

  await bob.command("resign");
  await pressIn(ann, "#mail li", "Bob", "See the end");
  await ann.shows("#ending", /Victory.*Bob resigned/);
  await ann.press("Back to the start");
  await ann.page.locator("#mail li", { hasText: "Bob" }).waitFor({ state: "detached" });
});

test("the rounds that he missed by mail are played one after another", async (t) => {
  const server = await startServer(t, GAME, SETTINGS);
  const [ann, bob] = await Promise.all([arrive(t, server, "Ann"), startPuppet(t, server, "Bob")]);
  await ann.press("Postcards");
  await ann.press("Quick match");
  await ann.press("Back to the start");
  await ann.shows("#mail li", "In queue");
  await bob.command("quick_match", { mode: "postcards" });
  await bob.until(({ battle }) => battle?.round >= 4);
  await bob.command("resign");
  await ann.page.evaluate(async () => {
    const { scene, watchers } = await import("/scene.js");
    window.shown = new Set();
    watchers.push(() => scene.showing && window.shown.add(scene.showing.round));
  });
  await ann.press("See the end");
  await ann.shows("#top", /While you were away · \d+ more to come.*Skip all/s);
  await snap(ann, "mail-missed");
  await ann.shows("#ending", "Victory");
  assert.deepEqual((await ann.page.evaluate("[...shown]")).slice(0, 3), [1, 2, 3]);
});

test("a match by mail that a gateway opens again shows its chat once", async (t) => {
  const server = await startServer(t, GAME, SETTINGS);
  const [{ page }, bob] = await Promise.all([startGateway(t, server), startPuppet(t, server, "Bob")]);
  const keepSocket = () => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (text) {
      window.socket = this;
      send.call(this, text);
    };
  };
  const ann = await openPage(t, page, { prepare: (it) => it.addInitScript(keepSocket) });
  await bob.command("quick_match", { mode: "letters" });
  await ann.press(/^Letters/);
  await ann.press("Quick match");
  await Promise.all([ann.planning(1), planned(bob, 1)]);
  await bob.command("chat", { text: "first" });
  await ann.press(/^Chat/);
  await ann.shows("#chat-lines", "first");
  await ann.page.evaluate("window.socket.close()");
  await bob.command("chat", { text: "second" });
  await ann.shows("#chat-lines", "second");
  assert.deepEqual(await ann.page.locator("#chat-lines li:not(.notice)").allTextContents(), [
    "Bob: first",
    "Bob: second",
  ]);
});

test("a spectator sees the whole field late or a side that lets him, and keeps his place at a gateway", async (t) => {
  const server = await startServer(t, GAME, SETTINGS);
  const [eve, ...players] = await Promise.all([
    startGateway(t, server).then(({ page }) => openPage(t, page)),
    ...["Ann", HTML].map((name) => startPuppet(t, server, name)),
  ]);
  await eve.press("Spectate");
  await eve.shows("#battles", "Nobody is playing");
  for (const player of players) await player.command("quick_match");
  await planned(players[0], 1);
  await players[0].command("allow_watching", { on: true });
  await players[0].until(({ battle }) => battle.open_to_spectators);
  await eventually(async () => {
    await eve.press("Refresh");
    return eve.page.getByRole("button", { name: "As Ann" }).isVisible();
  });
  await snap(eve, "watch-list");
  await eve.press("Whole field 2 rounds late");
  await eve.shows("#empty-field", "Nothing to show yet");
  await snap(eve, "watch-empty");
  for (const round of [1, 2, 3]) await playRound(players, round);
  await eve.shows("#top", /After round 1.*Whole field · 2 rounds late/);
  await eve.sees(({ visible, figures }) => visible === null && figures.length === 2);
  await eve.page.keyboard.press("Enter");
  for (const selector of ["#tools", "#say", ".ready", "#empty-field", "img"])
    assert.ok(await eve.page.locator(selector).isHidden(), selector);
  await snap(eve, "watch-field");

  await eve.press("Other battles");
  await eve.press("As Ann");
  await eve.shows("#top", /After round 3.*As seen by Ann/);
  await eve.page.reload();
  await eve.shows("#top", "As seen by Ann");
  await eve.sees(({ visible }) => visible?.size > 0);
  await snap(eve, "watch-side");
  await players[0].command("allow_watching", { on: false });
  await eve.shows("#toast", "does not let spectators");
  await eve.press("Spectate");
  await eve.press("Whole field");
  await eve.press("Leave");
  await eve.press("Spectate");
  await eve.press("Whole field");
  await eve.shows("#top", "Whole field");
  await shoot(players[0], 4);
  await playRound(players, 4);
  await eve.sees(({ showing }) => showing?.round === 4);
  await eve.shows("#ending", "Ann wins");
  await snap(eve, "watch-end");
});

test("a rated battle reaches the leaderboard and the history, and a rude opponent is muted and reported", async (t) => {
  const server = await startServer(t, GAME, SETTINGS);
  const flags = playerFlags(server, "Ann");
  const [ann, bob] = await Promise.all([
    startPlay(t, flags).then((url) => openPage(t, url)),
    startPuppet(t, server, HTML),
  ]);
  await bob.command("quick_match");
  await ann.shows(".mode-card", /Ranked.*rated/);
  await ann.press("Quick match");
  const { soldiers } = await ann.planning(1);
  await ann.press("Show spectators my side");
  await ann.shows("#players", "They see what you see");

  await bob.command("chat", { text: "You are slow" });
  await ann.press(/^Chat/);
  await ann.page.locator("#chat-lines").getByRole("button").click();
  await pressIn(ann, "#conduct", HTML, "Mute");
  await ann.shows("#conduct", "Muted.");
  await ann.press("Abusive chat");
  await snap(ann, "conduct");
  await ann.press("Send the report");
  await ann.shows("#conduct", "The host has your report");
  await ann.page.keyboard.press("Escape");
  await ann.shows("#players", "(muted)");
  await bob.command("chat", { text: "Unheard" });

  await ann.clickAgain(soldiers.find(({ side }) => side === "enemy").cell);
  await ann.press("Ready");
  await bob.command("ready", { ready: true });
  await ann.shows("#ending", /Victory.*Your rating is now \d+ \+\d+/);
  assert.doesNotMatch(await ann.page.locator("#chat-lines").textContent(), /Unheard/);
  await snap(ann, "rated-end");
  await ann.press("Back to the start");
  await ann.press("Leaderboard");
  await ann.shows("#leaderboard", /1Ann.*2<img.*You are number 1/);
  await snap(ann, "leaderboard");
  await ann.page.keyboard.press("Escape");

  await ann.press("History");
  await ann.shows("#history tr.own", /Ann.*Won.*1 kill.*\d+ damage.*\+\d+/);
  await ann.shows("#history tr", /onerror.*Wiped out.*0 kills.*−\d+/);
  await snap(ann, "history");
  await ann.page.locator("#history .conduct").click();
  await ann.press("Unmute");
  await ann.sees(({ state }) => state.muted.length === 0);
  await ann.page.keyboard.press("Escape");
  assert.equal(await ann.page.locator("img").count(), 0);
  // As on another machine, the replay must come from the server.
  rmSync(join(flags.at(-1), "replays"), { recursive: true });
  await pressIn(ann, "#history li", "Victory", "Watch replay");
  await ann.shows("#top", "Round 1 of 1");
  await ann.press("Close");
  await ann.shows("#history", "Victory");
});

test("friends in a room queue as a party, and play on one team", async (t) => {
  const server = await startServer(t, GAME, SETTINGS);
  const [ann, bob, ...others] = await Promise.all([
    arrive(t, server, "Ann"),
    ...["Bob", "Cal", "Dan"].map((name) => startPuppet(t, server, name)),
  ]);
  await ann.press("Pairs");
  await ann.press("Make a room");
  await bob.command("join_room", { code: await ann.page.locator("#room-code").textContent() });
  await ann.shows(".team", /Team Bravo.*Bob/);
  await snap(ann, "party");
  await ann.press("Queue as a party");
  await ann.shows("#waiting", "Looking for players");
  for (const other of others) await other.command("quick_match", { mode: "pairs" });
  await ann.shows("#players", "Bob (ally)");
});

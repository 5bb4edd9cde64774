import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { PHONE, openPage, playerFlags, startPlay, startPuppet, startServer } from "./rig.js";

const HTML = "<img src=x onerror=alert(1)>";
const KIT = ["rifle", "pistol", "carbine", "rifle-rounds", "helmet", "vest", "grenade", "medkit"];

const arena = (ruleset) => ({
  "maps/range.txt": `${"....#.......\n".repeat(2)}1...#......2\n....#.......\n............\n`,
  "squads.toml": `one.soldiers = [{ name = "Solo", items = ${JSON.stringify(KIT)} }]`,
  "modes.toml": `default = "duel"
    modes.duel = { ruleset = "${ruleset}", teams = 2, maps = ["range"], squads = ["one"] }`,
});

const TOWN = {
  "maps/strip.txt": "..........\n".repeat(5),
  "maps/strip.toml": `[[container]]\nat = [2, 2]\nitems = ["marksman-rifle", "vest", "boots", "grenade", "pistol-rounds"]`,
  "npcs.toml": "",
  "world.toml": `ruleset = "action-points"\nstart = "town"\ncapacity = 9\ncorpse_minutes = 60\nred_seconds = 300\ntruce_seconds = 30
    basic_weapon = "pistol"\nstart_items = ["pistol-rounds", "medkit"]
    locations.town = { map = "strip", hospital = [5, 2], exits = [{ to = "field", cells = [[7, 2]] }] }
    locations.field = { map = "strip", exits = [{ to = "town", cells = [[0, 2]] }] }`,
};

async function arrive(t, server, name, command, options) {
  const player = await openPage(t, await startPlay(t, playerFlags(server, name)), options);
  await player.sees(({ state }) => state?.modes.length > 0);
  await player.act(command);
  return player;
}

async function puppet(t, server, command) {
  const bob = await startPuppet(t, server, "Bob");
  await bob.until(({ modes }) => modes.length > 0);
  await bob.command(command);
  return bob;
}

/** A button of the window, within one of its parts. */
const within = ({ page }, part, name) => page.locator(`.gear-${part}`).getByRole("button", { name });

/** Waits until he really has these kinds in these places. */
const has = (player, places) =>
  player.sees(({ state }, places) => {
    const items = state.battle?.soldiers.find(({ side }) => side === "own")?.items ?? [];
    const placesOf = (kind) => items.filter((item) => item.kind === kind).map(({ slot }) => slot);
    return Object.entries(places).every(([kind, slots]) => JSON.stringify(placesOf(kind)) === JSON.stringify(slots));
  }, places);

async function photograph({ page }, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `gear-${name}.png`) });
}

for (const [ruleset, cost, spent] of [
  ["timeline", "1.00 s", "it does not fit in the round"],
  ["action-points", "2 AP", "too few action points are left"],
]) {
  test(`under ${ruleset}, the inventory shows the gear as the plan leaves it, and what each action costs`, async (t) => {
    const server = await startServer(t, arena(ruleset), [`items.titles.helmet=${HTML}`]);
    const ann = await arrive(t, server, "Ann", "quick_match");
    const bob = await puppet(t, server, "quick_match");
    const { page } = ann;
    await ann.figure({ side: "own" });
    await page.keyboard.press("i");
    assert.equal(await page.locator("#inventory .slot").count(), 11);
    await ann.shows(".gear-pack", "2 / 20");
    await within(ann, "slots", /Vest/).click();
    await ann.shows(".gear-details", /Stops\s*50% of damage\s*Durability\s*6 of 6 hits/);
    await ann.shows(".gear-slots", HTML);
    assert.equal(await page.locator("#inventory img").count(), 0);

    await within(ann, "details", `Drop Vest, ${cost}`).click();
    await ann.shows(".gear-piles", /On the ground.*Vest/);
    await within(ann, "pack", `Equip Carbine, ${cost}`).dblclick();
    await ann.shows(".slot.planned", /In hand\s*Carbine/);
    await within(ann, "slots", /Medkit/).click();
    await ann.shows(".gear-details", "He is not hurt.");
    await within(ann, "details", /^Use/).click();
    const orders = await ann.sees(({ state }) => state.battle.plan[0].actions[2] && state.battle.plan[0].actions);
    assert.deepEqual(
      orders.map(({ order, skipped }) => [order.order, skipped]),
      [
        ["drop", null],
        ["stow", null],
        ["medicate", "he is not hurt"],
      ],
    );
    await has(ann, { vest: [{ armor: "chest" }], carbine: ["inventory"] });
    await within(ann, "slots", /Carbine/).click();
    await photograph(ann, ruleset);

    await within(ann, "slots", /Grenade/).dragTo(page.locator(".gear-slots .vacant").last());
    await within(ann, "pack", /^Rifle rounds/).dragTo(page.locator(".gear-piles"));
    await within(ann, "piles", /^Take Rifle rounds/).click();
    await ann.shows(".gear-status", /\b0(\.00 s| AP) left/);
    await within(ann, "piles", /^Take Vest/).click({ force: true });
    await ann.shows("#toast", new RegExp(spent, "i"));

    await bob.until(({ battle }) => battle?.phase === "planning");
    await bob.command("ready", { ready: true });
    await page.keyboard.press(" ");
    await ann.sees(({ showing }) => showing);
    assert.ok(await page.locator("#inventory").isHidden(), "it would give the film's end away");
    await has(ann, { vest: [], carbine: [{ weapon: 0 }], grenade: [{ belt: 2 }], medkit: [{ belt: 1 }] });
    await ann.sees(({ state }) => state.battle.piles[0]?.kind === "ground");

    await ann.planning(2);
    await bob.until(({ battle }) => battle.round === 2 && battle.phase === "planning");
    await page.setViewportSize({ width: 1920, height: 1080 });
    await ann.press("Inventory");
    await within(ann, "piles", /^Take Vest/).click();
    await within(ann, "status", "Undo").click();
    await within(ann, "piles", /^Take Vest/).waitFor();
    await within(ann, "slots", /Grenade/).click();
    await photograph(ann, `${ruleset}-large`);
    await within(ann, "details", /^Throw/).click();
    await page.locator("#inventory").waitFor({ state: "hidden" });
    await ann.sees(({ tool, grenade }) => tool === "throw" && grenade);

    const { soldiers, piles } = await ann.planning(2);
    await ann.act("search", { soldier: soldiers.find(({ side }) => side === "own").id, cell: piles[0].cell });
    assert.ok(await page.locator("#inventory").isHidden(), "in battle it waits for the round");
    await bob.command("ready", { ready: true });
    await ann.act("ready", { ready: true });
    await within(ann, "piles", /^Take Vest/).waitFor();
  });
}

test("the inventory goes from soldier to soldier, and shows what a planned reload leaves", async (t) => {
  const squad = `one.soldiers = [{ name = "Ash", items = ["pistol"] },
    { name = "Birch", items = ["rifle", "rifle-rounds"] }]`;
  const files = { ...arena("timeline"), "squads.toml": squad, "maps/range.txt": "1...#...2\n1.......2\n" };
  const server = await startServer(t, files, ["items.ammunition.rifle-rounds.cartridges=20"]);
  const ann = await arrive(t, server, "Ann", "quick_match");
  await puppet(t, server, "quick_match");
  const birch = await ann.figure({ side: "own", name: "Birch" });
  await ann.press("Inventory");
  await within(ann, "status", "Ash").click();
  await ann.shows(".gear-slots", "Pistol");
  await within(ann, "status", "Birch").click();
  await ann.shows(".gear-slots", "Rifle");

  const shot = { order: "shoot_cell", cell: [4, 1], mode: "snap" };
  for (const order of [shot, { order: "reload" }]) await ann.act("order", { soldiers: [birch.id], order });
  await ann.shows(".gear-pack", "19 / 20");
});

test("the inventory opens at a pile that he was sent to, and quick clicks on Take and Equip all count", async (t) => {
  const server = await startServer(t, TOWN, ["timeline.handle_ms=700"]);
  const ann = await arrive(t, server, "Ann", "enter_world");
  await ann.figure({ side: "own" });
  await ann.click([2, 2]);
  await ann.shows(".gear-piles", /Container.*Marksman rifle/);
  const wanted = ["Marksman rifle", "Vest", "Boots"];
  const boxes = await Promise.all(wanted.map((name) => within(ann, "piles", `Take ${name}`).boundingBox()));
  // Where the buttons were before the first click, with no wait for anything.
  for (const { x, y } of boxes) await ann.page.mouse.click(x + 20, y + 20);
  for (const name of wanted) await within(ann, "pack", `Equip ${name}`).click();
  await photograph(ann, "travelling");
  await has(ann, { "marksman-rifle": [{ weapon: 1 }], vest: [{ armor: "chest" }], boots: [{ armor: "feet" }] });

  await within(ann, "slots", /Pistol/).click();
  await ann.shows(".gear-details", "Bound");
  assert.ok(await within(ann, "details", /^Drop/).isDisabled());
  await within(ann, "slots", /Medkit/).click();
  await within(ann, "details", /^Use/).click({ force: true });
  await ann.shows("#toast", "He is not hurt.");
  await ann.page.keyboard.press("Escape");
  await ann.page.locator("#inventory").waitFor({ state: "hidden" });

  await ann.press("Inventory");
  await ann.page.locator("#inventory").waitFor();
  await ann.act("take_exit", { soldier: (await ann.figure({ side: "own" })).id, cell: [7, 2] });
  await ann.page.locator("#inventory").waitFor({ state: "hidden" });
});

test("on a phone he takes all, drops and picks up, and his ammunition merges", async (t) => {
  const server = await startServer(t, TOWN, ["timeline.handle_ms=200", "items.ammunition.pistol-rounds.cartridges=8"]);
  const ann = await arrive(t, server, "Ann", "enter_world", PHONE);
  const { id } = await ann.figure({ side: "own" });
  await ann.act("take_exit", { soldier: id, cell: [7, 2] });
  const soldiers = [(await ann.figure({ side: "own", cell: [1, 2] })).id];
  // He shoots half of his box away, and reloads.
  const shot = { order: "shoot_cell", cell: [1, 4], mode: "snap" };
  for (const order of [shot, shot, shot, shot, { order: "reload" }]) {
    await ann.act("order", { soldiers, order, queue: true });
  }
  const cartridges = (wanted) =>
    ann.sees(({ state }, wanted) => {
      const { items } = state.battle.soldiers.find(({ side }) => side === "own");
      const boxes = items.filter(({ kind }) => kind === "pistol-rounds").map(({ cartridges }) => cartridges);
      return `${boxes.sort()}` === `${wanted}` && state.battle.plan[0].actions.length === 0 && items;
    }, wanted);
  const [own] = (await cartridges([4])).filter(({ kind }) => kind === "pistol-rounds");

  await ann.page.touchscreen.tap(...(await ann.pointOf([2, 2])));
  await within(ann, "piles", /^Marksman rifle/).tap();
  await photograph(ann, "phone");
  const { x, width } = await ann.page.locator("#inventory").boundingBox();
  assert.ok(x >= 0 && x + width <= 390);
  await within(ann, "piles", /^Take all/).tap();
  assert.equal((await cartridges([4, 8])).find((item) => item.id === own.id).cartridges, 8, "his own box is topped up");
  await within(ann, "pack", /^Drop Boots/).tap();
  await has(ann, { boots: [] });
  await ann.page.waitForTimeout(450); // or it is the second half of a double tap
  await within(ann, "piles", /^Take Boots/).tap();
  await within(ann, "pack", /^Boots/).tap();
  await within(ann, "slots", /Feet/).tap();
  await has(ann, { boots: [{ armor: "feet" }] });
  await ann.sees(({ state }) => state.battle.piles.every(({ kind }) => kind === "container"));

  await ann.page.locator("#inventory .close").tap();
  await ann.page.locator("#inventory").waitFor({ state: "hidden" });
});

test("whoever takes an exit in plain sight leaves no mark, even after a reload", async (t) => {
  const server = await startServer(t, TOWN);
  const ann = await arrive(t, server, "Ann", "enter_world");
  await ann.figure({ side: "own" });
  const bob = await puppet(t, server, "enter_world");
  await bob.command("take_exit", { soldier: (await ann.figure({ name: "Bob" })).id, cell: [7, 2] });
  const isAlone = ({ figures, state }) => figures.length === 1 && state.battle.soldiers.length === 1;
  await ann.sees(isAlone);
  await ann.page.reload();
  await ann.sees(isAlone);
});

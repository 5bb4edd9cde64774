// Playwright drives only a Firefox of its own making, so this test uses Puppeteer.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { RANGE, SURE_HITS } from "./games.js";
import { onPath, playerFlags, startPlay, startPuppet, startServer } from "./rig.js";

async function openFirefox(t, server) {
  const url = await startPlay(t, playerFlags(server, "Ann"));
  const executablePath = process.env.FIREFOX ?? onPath("firefox-esr");
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  t.after(() => browser.close());
  const [page, faults] = [await browser.newPage(), []];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewport({ width: 1280, height: 720 });
  await page.goto(url);
  return { page, faults };
}

test("a match by mail is won in Firefox, and reaches the history and the leaderboard", async (t) => {
  const server = await startServer(t);
  const [{ page, faults }, bob] = await Promise.all([openFirefox(t, server), startPuppet(t, server, "Bob")]);
  const press = (text) => page.locator(`button::-p-text(${text})`).click();
  const shows = async (name, selector) => {
    await page.waitForSelector(selector, { visible: true });
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `firefox-${name}.png`) });
  };
  await page.locator(".mode-card ::-p-text(By mail)").click();
  await press("Quick match");
  await press("Back to the start");
  await shows("queue", "#mail ::-p-text(In queue)");
  await bob.command("quick_match", { mode: "mail" });
  await shows("turn", "#mail ::-p-text(Your turn)");
  await bob.until(({ battle }) => battle?.phase === "planning");
  await bob.command("resign");
  await press("See the end");
  await shows("end", "#ending ::-p-text(Victory)");
  await page.locator("#ending button::-p-text(Back to the start)").click();
  await press("History");
  await shows("history", "#history ::-p-text(Victory)");
  await page.keyboard.press("Escape");
  await press("Leaderboard");
  await shows("leaderboard", "#leaderboard ::-p-text(You are number 1)");
  assert.deepEqual(faults, []);
});

test("a battle is played to its end in Firefox", async (t) => {
  const { page, faults } = await openFirefox(t, await startServer(t, RANGE, SURE_HITS));
  await page.locator("::-p-text(Play the computer)").click();

  /** In the page: the end, or once this round is planned, where an enemy is on the screen. */
  async function turnOf(round) {
    const [{ scene }, { toScreen }] = [await import("/scene.js"), await import("/board/camera.js")];
    const battle = scene.state?.battle;
    if (!battle || scene.showing) return null;
    if (battle.ending) return { isOver: true };
    if (battle.round !== round || !document.querySelector(".ready:enabled")) return null;
    const enemy = scene.figures.find(({ side, presence }) => side === "enemy" && presence === "in_sight");
    return { enemy: enemy && [toScreen(enemy.at).x, toScreen(enemy.at).y] };
  }
  for (let round = 1, polls = 0; ; polls += 1) {
    assert.ok(polls < 1200, `round ${round} never came`);
    await setTimeout(100);
    const turn = await page.evaluate(turnOf, round);
    if (turn?.isOver) break;
    if (!turn) continue;
    for (let shot = 0; turn.enemy && shot < 4; shot += 1)
      await setTimeout(450).then(() => page.mouse.click(...turn.enemy));
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `firefox-${round}.png`) });
    await page.keyboard.press("r");
    await page.keyboard.press(" ");
    round += 1;
  }
  await page.waitForSelector("#ending ::-p-text(Rematch)");
  assert.match(await page.$eval("#log", (log) => log.textContent), /Your Solo hit enemy Solo in the \w+ for \d+/);
  assert.deepEqual(faults, []);
});

// Real programs and a real browser, for one test. PROGRAMS names the folder that they were built in.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

export const program = (name) => resolve(process.env.PROGRAMS ?? "target/debug", name);

const undoings = new WeakMap();

/** After the test, and before what was started earlier. */
export function atTheEnd(test, undo) {
  if (!undoings.has(test)) {
    undoings.set(test, []);
    test.after(async () => {
      const faults = [];
      for (const each of undoings.get(test))
        await Promise.resolve()
          .then(each)
          .catch((fault) => faults.push(fault));
      if (faults.length > 0) throw faults[0];
    });
  }
  undoings.get(test).unshift(undo);
}

/** Starts a program, and returns it with the first match in what it prints. */
export async function start(test, file, flags, pattern, options = {}) {
  const child = spawn(file, flags, options);
  atTheEnd(test, () => child.kill("SIGKILL"));
  const lines = [];
  const found = await new Promise((resolve, reject) => {
    child.on("close", () => reject(new Error(`${file} ended: ${lines.join("\n")}`)));
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        lines.push(line);
        if (pattern.test(line)) resolve(pattern.exec(line)[1]);
      });
    }
  });
  return { child, found, lines };
}

/** Runs a program to its end, and returns what it printed. */
export const run = async (file, ...flags) => (await promisify(execFile)(file, flags, { timeout: 180_000 })).stdout;

/** Waits until `read` finds something. */
export async function eventually(read, what = read) {
  for (const started = Date.now(); Date.now() - started < 60_000; await setTimeout(10)) {
    const found = await read();
    if (found) return found;
  }
  assert.fail(`gave up waiting for ${what}`);
}

export async function startServer(test, files = {}, settings = []) {
  const folder = mkdtempSync(join(tmpdir(), "wego-"));
  atTheEnd(test, () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  for (const [name, text] of Object.entries({ "server.toml": "", ...files })) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const all = ["http=127.0.0.1:0", "round.playback_ms=0", "round.planning_ms=600000", "drain_ms=0", ...settings];
  const flags = [
    "--test-seed=1",
    "--config",
    folder,
    "--data-dir",
    join(folder, "data"),
    ...all.map((each) => `--set=${each}`),
  ];
  const launch = (address) => start(test, program("wego-server"), [...flags, "--listen", address], /udp=(\S+)/);
  const { child, found: address } = await launch("127.0.0.1:0");
  const stop = () => child.kill() && once(child, "exit");
  return { folder, address, stop, startAgain: () => launch(address) };
}

export async function startPlay(test, flags) {
  return (await start(test, program("wego-play"), ["--no-browser", ...flags], /Play at (\S+)/)).found;
}

export const playerFlags = (server, name) => [
  "--server",
  server.address,
  "--name",
  name,
  "--profile",
  mkdtempSync(join(server.folder, "p")),
];

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

export const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Gives commands to a wego-play as its page would, for a player whose screen does not matter. */
export async function startPuppet(test, server, name) {
  const url = new URL(await startPlay(test, playerFlags(server, name)));
  const headers = { origin: url.origin, authorization: `Bearer ${url.hash.slice(1)}` };
  async function command(command, fields) {
    const body = JSON.stringify({ command, ...fields });
    const reply = await (await fetch(new URL("/command", url), { method: "POST", headers, body })).json();
    assert.ok(reply.ok, `${body}: ${reply.text}`);
    return reply;
  }
  /** Waits until `read` finds something in his state. */
  const until = (read) => eventually(async () => read(await command("state")), `${name} to have ${read}`);
  return { command, until, url: url.href };
}

/** A page that fails the test if it throws, or breaks its content policy. `prepare` gets it before it loads. */
export async function openPage(test, url, { prepare, ...options } = {}) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: ["--disable-background-networking", "--disable-component-update"],
  });
  const [page, faults] = [await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options }), []];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  atTheEnd(test, async () => {
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${test.name.slice(0, 12)}-${Date.now()}.png`) });
    await browser.close();
    assert.deepEqual(faults, []);
  });
  await prepare?.(page);
  await page.goto(url);
  return new Screen(page);
}

/** Looks at what the page draws, and acts by mouse and keys alone. */
class Screen {
  constructor(page) {
    this.page = page;
  }

  press(name) {
    return this.page.getByRole("button", { name }).first().click();
  }

  /** Gives a command as the page's own buttons do. */
  act(name, fields) {
    const act = async ([name, fields]) => (await import("/battle/actions.js")).act(name, fields);
    return this.page.evaluate(act, [name, fields]);
  }

  shows(selector, text) {
    return this.page.locator(selector).filter({ hasText: text }).first().waitFor();
  }

  /** Waits until `read` finds something in what is drawn. It runs in the page. */
  async sees(read, argument) {
    const scene = await this.page.evaluateHandle(async () => (await import("/scene.js")).scene);
    for (const started = Date.now(); Date.now() - started < 30_000; await this.page.waitForTimeout(30)) {
      const found = await scene.evaluate(read, argument);
      if (found) return found;
    }
    assert.fail(`never saw ${read}`);
  }

  figure(wanted) {
    const matches = ({ figures, showing }, wanted) =>
      !showing &&
      figures.find(
        (each) =>
          each.presence === "in_sight" && Object.entries(wanted).every(([key, value]) => `${each[key]}` === `${value}`),
      );
    return this.sees(matches, wanted);
  }

  pointOf(cell) {
    return this.page.evaluate(async (cell) => {
      const { centreOf, toScreen } = await import("/board/camera.js");
      const { x, y } = toScreen(centreOf(cell));
      return [x, y];
    }, cell);
  }

  async click(cell, options) {
    await this.page.mouse.click(...(await this.pointOf(cell)), options);
  }

  /** A click that is not the second half of a double one. */
  async clickAgain(cell, options) {
    await this.page.waitForTimeout(450);
    await this.click(cell, options);
  }

  /** Waits until the plan's chips read as given. */
  async plans(...chips) {
    const read = () => this.page.locator(".chip").allTextContents();
    const matches = (found) => found.length === chips.length && found.every((text, at) => text.match(chips[at]));
    for (const started = Date.now(); Date.now() - started < 15_000; await this.page.waitForTimeout(30))
      if (matches(await read())) return;
    assert.deepEqual(await read(), chips);
  }

  /** Waits until this round is planned or the battle is over, with no film on the screen. */
  async planning(round) {
    const isOpen = ({ showing, state }, round) =>
      !showing &&
      (state?.battle?.ending || (state?.battle?.round === round && state.battle.phase === "planning")) &&
      state.battle;
    const battle = await this.sees(isOpen, round);
    await this.page.locator(".ready:disabled").waitFor({ state: "detached" });
    return battle;
  }

  camera() {
    return this.page.evaluate(async () => (await import("/board/camera.js")).camera);
  }
}

// The examples need no browser, but do need a C compiler and Python.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { program, run, startServer } from "./rig.js";

test("the Rust example is short, and plays a battle", async (t) => {
  assert.ok(readFileSync("client/examples/battle.rs", "utf8").split("\n").length < 60);
  assert.match(await run(program("examples/battle"), (await startServer(t)).address), /^round 1:.*the battle is over/s);
});

test("a C program plays a battle, and frees what it should", async (t) => {
  const server = await startServer(t);
  const [built, folder] = [join(server.folder, "battle"), program("")];
  const flags =
    "-std=c11 -Wall -Wextra -Wpedantic -Werror -fanalyzer -fsanitize=address -Iffi/include ffi/examples/battle.c".split(
      " ",
    );
  await run("gcc", ...flags, `-L${folder}`, `-Wl,-rpath,${folder}`, "-lwego", "-o", built);
  assert.match(await run(built, server.address), /the battle is over after [1-9].*"seed_matches":true/);
});

test("a Python program plays a battle through ctypes", async (t) => {
  const { address } = await startServer(t);
  assert.match(await run("python3", "ffi/examples/battle.py", program("libwego.so"), address), /the battle is over/);
});

// The packages for engines. They need `dotnet` 8, `mono` and `godot3-server`.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { court } from "./games.js";
import { startGateway } from "./hosting.js";
import { eventually, program, run, start, startServer } from "./rig.js";

process.env.LD_LIBRARY_PATH = program("");

test("the C# package plays a battle on .NET, and the same assembly on Mono", async (t) => {
  const { address, folder } = await startServer(t);
  const [project, built] = [resolve("ffi/csharp/Projects~/Checks"), join(folder, "bin")];
  await run("dotnet", "build", project, "--disable-build-servers", "--artifacts-path", folder, "--output", built);
  const played = /^round 1:.*the battle is over.*all checks passed/s;
  assert.match(await run("dotnet", join(built, "Checks.dll"), address, folder), played);

  const sources = [join(project, "Checks.cs"), "ffi/csharp/Samples~/Battle/OneBattle.cs"];
  const references = [`-r:${built}/Wego.Client.dll`, "-r:Facades/netstandard.dll"];
  await run("mcs", "-codepage:utf8", ...references, `-out:${built}/checks.exe`, ...sources);
  assert.match(await run("mono", `${built}/checks.exe`, address, folder), played);
});

test("the Godot add-on plays a battle in headless Godot 3, across a restart of the gateway", async (t) => {
  const server = await startServer(t, court(), ["round.playback_ms=300"]);
  const gateway = await startGateway(t, server);
  const [project, env] = [join(server.folder, "godot"), { ...process.env, XDG_DATA_HOME: server.folder }];
  cpSync("ffi/godot", project, { recursive: true });
  const flags = ["--path", project, "-s", "battle.gd", `--url=${gateway.url}`];
  const accounts = [];
  for (const restarts of [true, false]) {
    const { lines } = await start(t, "godot3-server", flags, /^(round 1: [1-9])/, { env });
    if (restarts) await gateway.stop("SIGKILL").then(gateway.startAgain);
    accounts.push((await eventually(() => /the battle is over for (\w+)/.exec(lines.join("\n")), lines))[1]);
    assert.deepEqual(
      lines.filter((line) => /SCRIPT ERROR|refused: (?!the (connection|gateway))/.test(line)),
      [],
    );
  }
  assert.equal(accounts[0], accounts[1]);
});

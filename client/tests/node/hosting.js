// A gateway for one test, and nginx in front of it.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { eventually, program, run, start } from "./rig.js";

export async function startGateway(test, server, flags = []) {
  async function launch(listen, http) {
    const all = ["--server", server.address, "--listen", listen, "--http", http, ...flags];
    const { child, found, lines } = await start(test, program("wego-play"), all, /listen=(\S+ http=\S+)/);
    const [address, probes] = found.split(" http=");
    const urls = { page: `http://${address}/`, url: `ws://${address}/v1/play` };
    return Object.assign(gateway, { child, address, probes, lines, ...urls });
  }
  const gateway = {
    probe: (path) => fetch(`http://${gateway.probes}${path}`),
    /** Resolves to its exit code. */
    stop: async (signal = "SIGTERM") => gateway.child.kill(signal) && (await once(gateway.child, "exit"))[0],
    startAgain: () => launch(gateway.address, gateway.probes),
    async metric(series) {
      const lines = (await (await gateway.probe("/metrics")).text()).split("\n");
      return Number(lines.find((line) => line.startsWith(`wego_play_${series} `)).split(" ")[1]);
    },
    counts: (series, value) => eventually(async () => (await gateway.metric(series)) === value, `${series} ${value}`),
  };
  return launch("127.0.0.1:0", "127.0.0.1:0");
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** By the recipe, with only its addresses and paths changed. Returns the page's address. */
export async function startNginx(test, { folder }, gateway) {
  const [port, key, certificate] = [await freePort(), join(folder, "privkey.pem"), join(folder, "fullchain.pem")];
  const kind = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split(" ");
  await run("openssl", ...kind, "-keyout", key, "-out", certificate);
  const recipe = readFileSync("deploy/nginx.conf", "utf8")
    .replace("server 127.0.0.1:8080", `server ${gateway.address}`)
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/wego", folder);
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((each) => `${each}_temp_path ${folder};`);
  const main = "daemon off; master_process off; error_log stderr notice; pid nginx.pid; events {}";
  writeFileSync(join(folder, "nginx.conf"), `${main} http { access_log off; ${paths.join(" ")}\n${recipe} }`);
  await start(test, "/usr/sbin/nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], /(getrlimit)/);
  return `https://127.0.0.1:${port}/`;
}

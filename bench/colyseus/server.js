// A Colyseus server over TLS that plays nothing: it takes two plans, and sends two results.
// Usage: node server.js FOLDER PORT RESULT_BYTES. FOLDER holds key.pem and cert.pem.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [folder, port, resultBytes] = process.argv.slice(2);
const PLAYBACK_MS = 5000;
const HOUR_MS = 3_600_000;
const result = randomBytes(Number(resultBytes));
const brief = randomBytes(12);
let rounds = 0;

class Duel extends Room {
  maxClients = 2;
  /** @type {Set<string>} */
  planned = new Set();

  onCreate() {
    // Without a timestep, turning patches off starts a 60 Hz timer in each room.
    this.setTimestep(() => {}, HOUR_MS);
    this.patchRate = null;
    this.onMessageBytes("plan", (client) => {
      this.planned.add(client.sessionId);
      client.sendBytes("stands", brief);
      if (this.planned.size < 2) return this.tell("ready", brief);
      this.planned.clear();
      rounds += 1;
      this.tell("result", result);
      setTimeout(() => this.tell("planning", brief), PLAYBACK_MS);
    });
  }

  onJoin() {
    if (this.clients.length === 2) setTimeout(() => this.tell("planning", brief), 100);
  }

  /**
   * @param {string} type
   * @param {Uint8Array} bytes
   */
  tell(type, bytes) {
    for (const client of this.clients) client.sendBytes(type, bytes);
  }
}

const [key, cert] = ["key", "cert"].map((name) => readFileSync(`${folder}/${name}.pem`));
const transport = new WebSocketTransport({ server: createServer({ key, cert }) });
const server = new Server({ transport, greet: false });
server.define("duel", Duel);
await server.listen(Number(port), "127.0.0.1");
// Each line of input asks for the rounds so far.
process.stdin.on("data", () => console.log(rounds));

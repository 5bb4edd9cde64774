// The standard load for server.js. It prints a line once everyone is in.
// Usage: node players.js PORT PLAYERS PLAN_BYTES
import { randomBytes } from "node:crypto";
import { Client } from "@colyseus/sdk";

const [port, players, planBytes] = process.argv.slice(2).map(Number);
const THINK_MS = 6000;
const JOINING_AT_ONCE = 10;
const plan = randomBytes(planBytes ?? 0);
const client = new Client(`wss://127.0.0.1:${port}`);

/** @param {import("@colyseus/sdk").Room} room */
function play(room) {
  room.onMessage("planning", () => {
    setTimeout(() => room.sendBytes("plan", plan), (THINK_MS * (1 + Math.random())) / 2);
  });
  for (const type of ["stands", "ready", "result"]) room.onMessage(type, () => {});
  room.onLeave((code) => {
    throw new Error(`a player was disconnected with ${code}`);
  });
  return room;
}

let joined = 0;
async function fillRooms() {
  while (joined < (players ?? 0)) {
    joined += 2;
    const first = play(await client.create("duel"));
    play(await client.joinById(first.roomId));
  }
}

await Promise.all(Array.from({ length: JOINING_AT_ONCE }, fillRooms));
console.log(joined);

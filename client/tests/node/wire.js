// A client of a gateway that knows only what the manual says, and holds all that passes to the schema.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";
import WebSocket from "ws";
import { atTheEnd, eventually } from "./rig.js";

export const schema = JSON.parse(readFileSync("client/schema.json", "utf8"));
const validator = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "wego");

/** The mistakes of a value, as the shape of that name. */
export function mistakes(shape, value) {
  const check = validator.getSchema(`wego#/$defs/${shape}`);
  return check(value)
    ? null
    : `${shape}: ${validator.errorsText(check.errors)} in ${JSON.stringify(value).slice(0, 400)}`;
}

/** A copy of the state with a message's changes. */
export function changed(state, { changes = [] }) {
  const root = { "": changes.length > 0 ? structuredClone(state) : state };
  for (const { op, path, value } of changes) {
    const steps = path.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const [last, holder] = [steps.pop(), steps.reduce((outer, step) => outer[step], root)];
    assert.ok(op === "replace" && last in holder, path);
    holder[last] = structuredClone(value);
  }
  return root[""];
}

/** Rejects with the status, if it is turned away. */
export async function dial(test, url, options = {}) {
  const socket = new WebSocket(url, { rejectUnauthorized: false, ...options });
  const wire = new Wire(socket);
  atTheEnd(test, () => (socket.terminate(), assert.deepEqual(wire.faults, [])));
  await once(socket, "open");
  return wire;
}

/** One who is logged in, and has been told where he is. */
export async function arrive(test, url, opening = {}, options = {}) {
  const wire = await dial(test, url, options);
  wire.secret = (await wire.command("open", opening)).secret;
  await wire.event(({ event }) => ["idle", "waiting", "joined"].includes(event));
  return wire;
}

class Wire {
  state = null;
  faults = [];
  #events = [];
  #waiting = [];

  constructor(socket) {
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.on("close", (code, reason) => resolve(`${code} ${reason}`)));
    socket.on("error", () => {});
    socket.on("close", () => this.#waiting.splice(0).forEach((settle) => settle({ ok: false, error: "closed" })));
    socket.on("message", (text) => {
      const message = JSON.parse(text);
      this.state = changed(this.state, message);
      this.#hold("Envelope", message);
      if (message.changes) this.#hold("State", this.state);
      if ("ok" in message) return this.#waiting.shift()(Object.defineProperty(message, "built", { value: this.state }));
      this.#hold("GameEvent", message);
      this.#events.push(message);
    });
  }

  #hold(shape, value) {
    const found = mistakes(shape, value);
    if (found) this.faults.push(found);
  }

  /** Any text, and whatever its reply is. That has the state as of then, as `built`. */
  send(text) {
    this.socket.send(typeof text === "string" ? text : JSON.stringify(text));
    return new Promise((settle) => this.#waiting.push(settle));
  }

  /** One that must fit the schema, and succeed. */
  async command(command, fields) {
    this.#hold("Command", { command, ...fields });
    const reply = await this.send({ command, ...fields });
    assert.ok(reply.ok, `${command}: ${reply.error}: ${reply.text}`);
    const shape = schema["x-replies"][command]?.$ref.split("/").pop();
    if (shape) this.#hold(shape, reply);
    return reply;
  }

  /** The next event of this name or kind. Those before it are dropped. */
  event(wanted) {
    const isWanted = typeof wanted === "string" ? ({ event }) => event === wanted : wanted;
    return eventually(() => this.#events.splice(0, this.#events.findIndex(isWanted) + 1).pop(), wanted);
  }

  planning(round) {
    const isOpen = (battle) => (battle?.round === round && battle.phase === "planning") || battle?.ending;
    return eventually(() => isOpen(this.state.battle) && this.state.battle, `round ${round}`);
  }

  /** By the computer's advice. Returns the event `ended`. */
  async fightToTheEnd(firstRound = 1) {
    for (let round = firstRound; !(await this.planning(round)).ending; round += 1) {
      await this.command("suggest");
      await this.command("ready", { ready: true });
    }
    return this.event("ended");
  }
}

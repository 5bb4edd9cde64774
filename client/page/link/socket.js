// One WebSocket to a gateway, and the state that its changes build.

/** A connection that owes a reply and says nothing for this long is dead. */
const PATIENCE_MS = 6000;
/** One that has been quiet for this long is asked for a sign of life. */
const QUIET_MS = 10_000;

/**
 * A copy with one value replaced. What the page holds of an older state stays as it was.
 * @param {any} old
 * @param {string[]} steps
 * @param {unknown} value
 * @returns {any}
 */
function replaced(old, [step, ...rest], value) {
  if (step === undefined) return value;
  const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
  const inner = replaced(old[key], rest, value);
  return Array.isArray(old) ? old.with(Number(key), inner) : { ...old, [key]: inner };
}

export class Socket {
  /** @type {State | null} */
  state = null;
  /** When the last message came, by `performance.now()`. */
  heardAt = performance.now();
  /** Replies come in the order of their commands. @type {{ at: number, settle: (reply: Envelope | null) => void }[]} */
  #waiting = [];
  #socket = new WebSocket(new URL("v1/play", location.href.replace(/^http/, "ws")));
  #opened = new Promise((resolve) => (this.#socket.onopen = resolve));
  #watch = setInterval(() => this.check(QUIET_MS), 1000);
  #isLost = false;
  #lose;

  /**
   * @param {(event: GameEvent) => void} hear
   * @param {(reason: string) => void} lose is called once, and nothing after it
   */
  constructor(hear, lose) {
    this.#lose = lose;
    this.#socket.onclose = ({ reason }) => this.close(reason);
    this.#socket.onmessage = ({ data }) => {
      /** @type {Envelope & GameEvent} */
      const { changes = [], ...message } = JSON.parse(data);
      this.heardAt = performance.now();
      for (const { path, value } of changes) this.state = replaced(this.state, path.split("/").slice(1), value);
      if ("ok" in message) this.#waiting.shift()?.settle(message);
      else hear(message);
    };
  }

  /**
   * @param {object} command
   * @returns {Promise<Envelope | null>} null if the connection is lost first
   */
  ask(command) {
    if (this.#isLost) return Promise.resolve(null);
    void this.#opened.then(() => this.#isLost || this.#socket.send(JSON.stringify(command)));
    return new Promise((settle) => this.#waiting.push({ at: performance.now(), settle }));
  }

  /**
   * A browser can take minutes to notice that its network has changed, or that it has slept.
   * @param {number} quietMs
   */
  check(quietMs) {
    const [now, oldest] = [performance.now(), this.#waiting[0]];
    if (oldest && now - Math.max(oldest.at, this.heardAt) > PATIENCE_MS) this.close("");
    else if (!oldest && now - this.heardAt >= quietMs) void this.ask({ command: "state" });
  }

  /** @param {string} reason */
  close(reason) {
    if (this.#isLost) return;
    [this.#isLost, this.#socket.onmessage] = [true, null];
    clearInterval(this.#watch);
    this.#socket.close();
    for (const { settle } of this.#waiting.splice(0)) settle(null);
    this.#lose(reason);
  }
}

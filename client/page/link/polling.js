// Talks to a player's own wego-play, over HTTP.

const RETRY_MS = 1000;

/** The token leaves the address bar, and outlives a reload. Says whether there was one. */
function takeToken() {
  if (!location.hash) return false;
  sessionStorage.setItem("token", location.hash.slice(1));
  history.replaceState(null, "", "/");
  return true;
}

/**
 * @param {string} path
 * @param {string} body
 */
async function post(path, body) {
  const headers = { authorization: `Bearer ${sessionStorage.getItem("token")}` };
  const reply = await fetch(path, { method: "POST", headers, body }).catch(() => {
    throw new Error(
      `wego-play is not running at ${location.host}. Start it again, and open the address that it prints`,
    );
  });
  if (!reply.ok) throw new Error("this page's address is out of date. Open the one that wego-play printed");
  return reply.json();
}

/** Commands go one at a time, so that they take effect in the order that they were given. */
let queue = Promise.resolve();

/** @type {Link["send"]} */
export function send(command) {
  const sent = queue.then(() => post("/command", JSON.stringify(command)));
  queue = sent.catch(() => {});
  return sent;
}

/** @type {Link["listen"]} */
export async function listen(take, fail) {
  takeToken();
  // An address that is pasted into this tab differs only after the #, so the browser loads nothing.
  window.addEventListener("hashchange", () => takeToken() && location.reload());
  let seen = "";
  for (;;) {
    try {
      /** @type {{ seen: number, events: GameEvent[] }} */
      const batch = await post("/events", seen);
      seen = String(batch.seen);
      await take(batch.events);
    } catch (error) {
      fail(/** @type {Error} */ (error));
      seen = "";
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

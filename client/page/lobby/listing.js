// A window with a list that the server is asked for.

import { make, windowOf } from "../dom.js";
import { listeners } from "../scene.js";
import { problemOf } from "../words.js";
import { refill } from "./parts.js";

/** The server gives this many at a time. */
export const PAGE = 50;

/** @typedef {import("../dom.js").Child} Child */

/**
 * @param {string} id
 * @param {string} title
 */
export function listing(id, title) {
  const [dialog, problem] = [windowOf(id, title), make("p.problem")];
  dialog.classList.add("listing");
  problem.role = "alert";
  dialog.firstElementChild?.after(problem);
  listeners.push(({ event }) => event === "joined" && dialog.close());

  /** A toast would be behind the window. @param {() => Promise<unknown>} work */
  async function attempt(work) {
    problem.textContent = "";
    await work().catch((error) => (problem.textContent = problemOf(error)));
  }

  /** Opens it. What it shows stays until `load` has something new. @param {() => Promise<Child[]>} load */
  async function show(load) {
    if (!dialog.open) {
      refill(`${id}-body`);
      dialog.showModal();
    }
    await attempt(async () => refill(`${id}-body`, ...(await load())));
  }

  return { dialog, attempt, show };
}

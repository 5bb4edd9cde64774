// Commands that the server answers later, with an event.

import { command } from "./api.js";
import { listeners } from "./scene.js";

const PATIENCE_MS = 10_000;

/** @type {(event: GameEvent) => void} */
let hear = () => {};
/** An answer does not name its question, so they go one at a time. @type {Promise<unknown>} */
let queue = Promise.resolve();

listeners.push((event) => hear(event));

/**
 * Throws as `command` does, also if it is the server that refuses.
 * @param {string} name
 * @param {object} fields
 * @param {...GameEvent["event"]} answers
 * @returns {Promise<GameEvent>}
 */
export function answerTo(name, fields, ...answers) {
  let timer = 0;
  /** @type {() => Promise<GameEvent>} */
  const put = () =>
    new Promise((resolve, reject) => {
      timer = window.setTimeout(() => reject(new Error("the server does not answer")), PATIENCE_MS);
      hear = (event) => {
        if (answers.includes(event.event)) resolve(event);
        if (event.event === "refused" && event.question === name)
          reject(new Error(event.text, { cause: event.reason }));
      };
      command(name, fields).catch(reject);
    });
  const answer = queue.then(put).finally(() => clearTimeout(timer));
  queue = answer.catch(() => {});
  return answer;
}

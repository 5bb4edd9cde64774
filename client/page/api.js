// Commands and events, by whichever way leads to the game.

import * as gateway from "./link/gateway.js";
import * as polling from "./link/polling.js";

/** Whether a gateway serves this page to many, and not a player's own wego-play to him. */
export const isHosted = "hosted" in document.documentElement.dataset;

/** @type {Link} */
const link = isHosted ? gateway : polling;

export const { listen } = link;

/**
 * Throws an error that says why, if the command is refused. Its `cause` is the code.
 * @template {string} Name
 * @param {Name} name
 * @param {object} [fields]
 * @returns {Promise<Reply<Name>>}
 */
export async function command(name, fields) {
  const reply = await link.send({ command: name, ...fields });
  if (!reply.ok) throw new Error(reply.text ?? "", { cause: reply.error });
  return /** @type {Envelope & Reply<Name>} */ (reply);
}

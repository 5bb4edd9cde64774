// Rounds that wait for their turn on the screen. By mail and for a spectator, several can come at once.

/** @type {{ film: Film, round: number, missed: boolean }[]} */
export const backlog = [];

export const dropBacklog = () => void backlog.splice(0);

/**
 * In any other battle a timer is running, so a new round takes the place of the last.
 * @param {Battle | null | undefined} battle
 */
export const showsEveryRound = (battle) => !!battle && (battle.by_mail || !!battle.vantage);

// At a gateway, the browser keeps his replays.

export const MOST_REPLAYS = 200;
/** Of their base64 together. */
const MOST_CHARACTERS = 64 << 20;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error("this browser does not let the page keep replays"));
  });

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {IDBTransactionMode} mode */
async function store(mode) {
  if (!database) {
    const opening = indexedDB.open("wego", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("replays", { keyPath: "battle" });
    database = done(opening);
  }
  return (await database).transaction("replays", mode).objectStore("replays");
}

/** @returns {Promise<StoredReplay[]>} newest first */
export async function listReplays() {
  /** @type {StoredReplay[]} */
  const all = await done((await store("readonly")).getAll());
  return all.sort((one, other) => other.saved - one.saved);
}

/**
 * @param {string} battle
 * @returns {Promise<StoredReplay | undefined>}
 */
export const findReplay = async (battle) => done((await store("readonly")).get(battle));

/**
 * The oldest make room.
 * @param {GameEvent} ended
 */
export async function keepReplay({ battle, place, players, result, summary, rounds, replay_file: file }) {
  const saved = Date.now() / 1000;
  await done((await store("readwrite")).put({ battle, saved, place, players, result, summary, rounds, file }));
  let size = 0;
  for (const [index, kept] of (await listReplays()).entries()) {
    size += kept.file.length;
    if (index >= MOST_REPLAYS || (index > 0 && size > MOST_CHARACTERS)) (await store("readwrite")).delete(kept.battle);
  }
}

/**
 * Hands it to the browser as a download.
 * @param {string} battle
 */
export async function saveReplay(battle) {
  const bytes = Uint8Array.from(atob((await findReplay(battle))?.file ?? ""), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: `${battle}.replay` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// All that is on the screen. Modules change it, and call `changed`.

export const scene = {
  state: /** @type {State | null} */ (null),
  /** When the state came, by `performance.now()`. */
  stateAt: 0,
  map: /** @type {GameMap | null} */ (null),
  figures: /** @type {Figure[]} */ ([]),
  piles: /** @type {Pile[]} */ ([]),
  effects: /** @type {Effect[]} */ ([]),
  surroundings: /** @type {Surroundings} */ ({ fixtures: [], hazards: [], scores: [], ms: 0 }),
  goals: /** @type {Goal[]} */ ([]),
  /** The film of a played round that is on the screen. The plan is not drawn meanwhile. */
  showing: /** @type {{ film: Film, round: number | null } | null} */ (null),
  /** The moment of the forecast that `figures` show, or null if they show the round's start. The plan is drawn too. */
  previewMs: /** @type {number | null} */ (null),
  /** The cells in the side's sight. With none there is no fog. */
  visible: /** @type {Set<number> | null} */ (null),
  /** The film is of a place that the game has left, and can tell nothing of sight there. */
  fogless: false,
  /** By soldier, the cells that he will see: the selected from their cursors, or everyone in the forecast. */
  cones: /** @type {Map<string, Set<number>>} */ (new Map()),
  /** While a grenade is aimed, for the cell under the pointer. */
  throwing: /** @type {Throw | null} */ (null),
  /** What the player should know before he clicks the cell under the pointer. */
  warning: "",
  chances: /** @type {Chances | null} */ (null),
  /** The selected soldiers. The panels show the first. */
  selected: /** @type {string[]} */ ([]),
  /** What a click on the field does. */
  tool: /** @type {"move" | "shoot" | "turn" | "interact" | "throw"} */ ("move"),
  run: false,
  long: false,
  engage: false,
  fireMode: /** @type {FireMode} */ ("single"),
  grenade: "",
  /** Whether a click on a soldier adds him to the selection, as Shift does. */
  adding: false,
  inspected: "",
  /** The side panel that is open on a small screen. */
  drawer: "",
  hover: /** @type {Cell | null} */ (null),
  /** A box that is being dragged around soldiers, on the screen. */
  box: /** @type {[Point, Point] | null} */ (null),
  dirty: true,
};

/** @type {(() => void)[]} */
export const watchers = [];

/** They hear of each event before the state follows it. @type {((event: GameEvent) => void)[]} */
export const listeners = [];

export function changed() {
  scene.dirty = true;
  for (const watcher of watchers) watcher();
}

export const leader = () => scene.state?.battle?.soldiers.find(({ id }) => id === scene.selected[0]);

export const leadersQueue = () => scene.state?.battle?.plan.find(({ soldier }) => soldier === scene.selected[0]);

export function mayOrder() {
  const isOpen = ["planning", "travelling"].includes(scene.state?.battle?.phase ?? "");
  return isOpen && !scene.showing && !scene.state?.replay && !!leadersQueue();
}

/** @param {Soldier} soldier */
export const isFoe = (soldier) => soldier.presence === "in_sight" && ["enemy", "npc"].includes(soldier.side);

/**
 * @param {Cell | null | undefined} one
 * @param {Cell | null | undefined} other
 */
export const sameCell = (one, other) => !!one && one[0] === other?.[0] && one[1] === other[1];

export const isDeploying = () => !scene.state?.replay && !!scene.state?.battle?.deployment.length;

/** @param {Soldier} soldier */
export const fullHealth = (soldier) => soldier.class?.full_health ?? scene.map?.full_health ?? 100;

/** An attack with a weapon that takes no ammunition. @param {FilmEvent} event */
export const isBlow = ({ event, weapon }) => event === "shot" && scene.map?.items[weapon ?? ""]?.magazine === 0;

/** A blast that only makes smoke. @param {FilmEvent} event */
export const isHarmless = ({ event, item }) => event === "blast" && scene.map?.items[item ?? ""]?.damage === 0;

/** The kind of an objective's item that he is known to carry. @param {Soldier} soldier */
export const cargoOf = ({ items, presence }) =>
  presence === "in_sight" && scene.goals.find(({ item }) => item && items?.some(({ kind }) => kind === item))?.item;

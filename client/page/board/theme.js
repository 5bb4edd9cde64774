// The board's colours. Each goes with a shape or a word, so none is the only signal.

export const colours = {
  night: "#0b111a",
  ink: "#0c121b",
  plate: "#0c121bd9",
  paper: "#f2f6fb",
  shadow: "#04080f66",
  free: "#ffffff",
  small: "#5fd873",
  medium: "#ecc94e",
  high: "#ff5a4f",
  exit: "#4aa8ff",
  red: "#ff2f3d",
  aim: "#ff8466",
  watch: "#ffd166",
  blast: "#ffa53d",
  critical: "#ff4a4a",
  hit: "#ffd83d",
  dodge: "#ffffff",
  miss: "#aeb9c9",
  healed: "#6be79a",
  goal: "#ffe45c",
  door: "#d99a4a",
  smoke: "#cfd6df",
};

/** @type {Record<Side, string>} */
export const sideColours = { own: "#4db5ff", ally: "#35dcc0", enemy: "#ff8a2b", npc: "#c39bff" };

/**
 * From grey to green.
 * @param {number} percent
 */
export const chanceColour = (percent) => `hsl(135 ${Math.round(percent * 0.85)}% ${Math.round(46 + percent * 0.06)}%)`;

/**
 * @param {Colour} colour
 * @param {number} [light] below 1 is darker
 */
export const shade = ([red, green, blue], light = 1) =>
  `rgb(${Math.round(red * light)} ${Math.round(green * light)} ${Math.round(blue * light)})`;

/** @param {number} size */
export const fontOf = (size) => `700 ${size}px system-ui, "Segoe UI", "DejaVu Sans", sans-serif`;

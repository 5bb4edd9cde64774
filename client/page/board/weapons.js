// Weapons in outline, from the side, with the grip at the origin and the muzzle to the right.

import { fill, stroke } from "./shapes.js";
import { colours } from "./theme.js";

/** @typedef {[left: number, top: number, width: number, height: number]} Part */
/** @typedef {{ reach: number, oneHanded: boolean, metal: Path2D, stock: Path2D, colour: string }} Weapon */

/** @param {Part[]} parts */
function pathOf(parts) {
  const path = new Path2D();
  for (const part of parts) path.rect(...part);
  return path;
}

/** @type {(colour: string, metal: Part[], stock: Part[]) => Weapon} */
function weapon(colour, metal, stock) {
  const reach = Math.max(...metal.map(([left, , width]) => left + width));
  return { reach, oneHanded: reach < 0.3, metal: pathOf(metal), stock: pathOf(stock), colour };
}

// prettier-ignore
const WEAPONS = {
  knife: weapon("#5b4630", [[0.04, -0.025, 0.2, 0.045]], [[-0.05, -0.025, 0.09, 0.05]]),
  pistol: weapon("#39424e", [[-0.03, -0.04, 0.21, 0.06]], [[-0.03, 0.02, 0.06, 0.08]]),
  carbine: weapon(
    "#39424e",
    [[-0.05, -0.045, 0.3, 0.085], [0.25, -0.025, 0.11, 0.04], [0.08, 0.04, 0.05, 0.15]],
    [[-0.16, -0.03, 0.11, 0.05], [0.19, 0.04, 0.04, 0.07]],
  ),
  rifle: weapon(
    "#b9793c",
    [[-0.04, -0.04, 0.22, 0.075], [0.34, -0.02, 0.2, 0.035], [0.07, 0.035, 0.07, 0.11], [0.46, -0.06, 0.025, 0.04]],
    [[-0.2, -0.03, 0.16, 0.085], [0.18, -0.035, 0.16, 0.07]],
  ),
  marksman: weapon(
    "#77905c",
    [[0.3, -0.02, 0.4, 0.035], [0.66, -0.035, 0.08, 0.065], [0, -0.115, 0.22, 0.06]],
    [[-0.22, -0.03, 0.14, 0.1], [-0.08, -0.035, 0.42, 0.07]],
  ),
};

/**
 * A host can name weapons freely, so they are told by words in their names.
 * @param {string} kind
 */
export function weaponOf(kind) {
  if (/knife|blade|sword|axe/.test(kind)) return WEAPONS.knife;
  if (/pistol|revolver|handgun/.test(kind)) return WEAPONS.pistol;
  if (/marksman|sniper|hunting/.test(kind)) return WEAPONS.marksman;
  return /carbine|smg|machine|shotgun/.test(kind) ? WEAPONS.carbine : WEAPONS.rifle;
}

/**
 * @param {Pen} pen
 * @param {Weapon} weapon
 * @param {Point} grip
 * @param {Point} barrel its direction, shorter than 1 as far as it points at the eye
 * @param {{ ink: string, metal: string, stock?: string }} palette
 */
export function paintWeapon(pen, { metal, stock, colour }, grip, barrel, palette) {
  pen.save();
  pen.translate(grip.x, grip.y);
  pen.rotate(Math.atan2(barrel.y, barrel.x));
  // The magazine hangs down the screen whichever way he faces.
  pen.scale(Math.min(Math.max(Math.hypot(barrel.x, barrel.y), 0.6), 1), barrel.x < -0.05 ? -1 : 1);
  Object.assign(pen, { strokeStyle: palette.ink, lineWidth: 0.05 });
  pen.stroke(metal);
  pen.stroke(stock);
  pen.fillStyle = palette.stock ?? colour;
  pen.fill(stock);
  pen.fillStyle = palette.metal;
  pen.fill(metal);
  pen.restore();
}

/** @type {(pen: Pen, prop: import("./poses.js").Prop, at: Point) => void} */
export function paintProp(pen, prop, { x, y }) {
  const [wide, tall] = prop === "magazine" ? [0.07, 0.15] : prop === "grenade" ? [0.15, 0.18] : [0.22, 0.18];
  pen.beginPath();
  pen.roundRect(x - wide / 2, y - tall / 2, wide, tall, prop === "grenade" ? 0.08 : 0.02);
  stroke(pen, colours.ink, 0.05);
  fill(pen, { magazine: "#e8c766", grenade: "#9dc463", medicine: colours.paper, parcel: "#c99d5e" }[prop]);
  if (prop !== "medicine") return;
  pen.fillStyle = "#1fa85a";
  pen.fillRect(x - 0.07, y - 0.022, 0.14, 0.044);
  pen.fillRect(x - 0.022, y - 0.07, 0.044, 0.14);
}

// Pictures of items. A host's own items get the one that fits their numbers.

import { scene } from "../scene.js";

const SVG = "http://www.w3.org/2000/svg";

/** Paths on a grid of 48 by 32, by the paint that the style sheet gives them. @type {Record<string, Record<string, string>>} */
const PICTURES = {
  rifle: {
    wood: "M1 13l11-1v5l-9 5H1zM27 12h10v4H27zM15 17h4l-2 7h-4z",
    steel: "M11 11h17v6H11zM37 12.5h10v2H37zM42 9.5h1.5v3H42zM14 9h3v2h-3z",
    dark: "M22 17h4q0 5 3 8l-3.5 2q-3.5-4-3.5-10zM19 12.5h6v1.5h-6z",
  },
  carbine: {
    steel: "M14 10h20v7H14zM34 12h8v2.5h-8zM5 11h9v2H7.5v6H5zM31 8h2v2h-2z",
    dark: "M26 17h3.5v11H26zM16 17h4l-1.5 8h-4zM17 12h12v1.5H17z",
  },
  marksman: {
    wood: "M0 16l10-1h23v3.5H15l-3 4-2-2-8 3H0z",
    steel: "M12 13.5h36v1.7H12zM33 18h1.2l3 7H36z",
    dark: "M13 8h4v1h7V7.5h4V12h-4v-1h-1v2.5h-2V11h-4v1h-4zM19 18.5h4V21h-4z",
  },
  pistol: {
    steel: "M12 8h25v6.5H12zM34.5 6.5H36V8h-1.5zM21 14.5h7v5h-8V18h6.5v-3.5z",
    wood: "M13 14.5h8L18.5 27h-8z",
    dark: "M14 9.5h1v3.5h-1zM16.5 9.5h1v3.5h-1zM23 9h5v2h-5z",
  },
  knife: { steel: "M19 13h21l6 1-7 5H19z", wood: "M5 13.5h12v5H5z", dark: "M17 10h2.5v12H17z" },
  ammunition: {
    brass: "M15 17V9l2-5 2 5v8zM22 17V9l2-5 2 5v8zM29 17V9l2-5 2 5v8z",
    olive: "M12 16h24v13H12z",
    light: "M17 21h14v3H17z",
  },
  head: { cloth: "M12 20q0-15 12-15t12 15l3 3H9z", dark: "M12 17h24v3H12zM15 23h2q7 8 14 0h2q-9 11-18 0z" },
  chest: {
    cloth: "M16 3h4q4 6 8 0h4q0 8 4 10v16H12V13q4-2 4-10z",
    dark: "M15 19h5v7h-5zM21.5 19h5v7h-5zM28 19h5v7h-5zM18 12h12v3H18z",
  },
  belly: { dark: "M8 9h32v5H8z", cloth: "M14 6h20v14l-10 8-10-8z", light: "M17 11h14v1.5H17zM17 16h14v1.5H17z" },
  arms: {
    cloth: "M10 5h12l-2 22h-8zM26 5h12l-2 22h-8z",
    dark: "M10 10h12v2.5H10zM11 20h10v2.5H11zM26 10h12v2.5H26zM27 20h10v2.5H27z",
  },
  legs: {
    cloth: "M13 7q4.5-8 9 0l-1.5 23h-6zM26 7q4.5-8 9 0l-1.5 23h-6z",
    dark: "M13 10h9v2h-9zM26 10h9v2h-9zM14 23h7v2h-7zM27 23h7v2h-7z",
  },
  feet: { wood: "M14 4h11v12l9 4q3 1 3 5H14z", dark: "M13 25h25v3H23v-1h-3v1h-7zM21 8h4v1.5h-4zM21 12h4v1.5h-4z" },
  grenade: {
    olive: "M24 9c11 0 11 21 0 21s-11-21 0-21z",
    dark: "M16.3 16h15.4v1H16.3zM16 22h16v1H16zM23.5 9h1v21h-1z",
    steel: "M21 4h6q8 2 8 14h-2q0-9-6-11v3h-6z",
  },
  medicine: {
    steel: "M19 4h10v5h-2V6h-6v3h-2z",
    light: "M13 8h22q2 0 2 2v16q0 2-2 2H13q-2 0-2-2V10q0-2 2-2z",
    green: "M22 12h4v4h4v4h-4v4h-4v-4h-4v-4h4z",
  },
  other: { wood: "M13 7h22v20H13z", dark: "M22.5 7h3v20h-3z" },
};

/** @param {ItemKind} weapon */
function gunFor(weapon) {
  const [range, magazine] = [weapon.range ?? 0, weapon.magazine ?? 0];
  if (magazine === 0) return "knife";
  if (range >= 15) return "marksman";
  if (range > 6) return "rifle";
  return magazine > 15 ? "carbine" : "pistol";
}

/** @param {string} name one of the pictures */
export function picture(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 48 32");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("item-icon");
  for (const [paint, outline] of Object.entries(PICTURES[name] ?? PICTURES.other ?? {})) {
    const path = svg.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", outline);
    path.classList.add(paint);
  }
  return svg;
}

/** @param {string | null | undefined} name a kind of item */
export function iconOf(name) {
  const kind = scene.map?.items[name ?? ""];
  return picture(kind?.class === "weapon" ? gunFor(kind) : (kind?.zone ?? kind?.class ?? "other"));
}

// What the board draws.

type Point = { x: number; y: number };

type Pen = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;
type Box = { left: number; top: number; right: number; bottom: number };
type Colour = [red: number, green: number, blue: number];

/** Something that a soldier is doing. `weight` fades it in and out, and `progress` runs from 0 to 1. */
type Act = { action: FilmAction["action"]; weight: number; progress: number };

/** How a body is held at one moment. Every number runs from 0 to 1. */
interface Motion {
  /** The posture that he is changing to, and how far he has got. */
  change: { to: Posture; share: number } | null;
  /** Where he is in a step, and how much of a walk and of a run shows. */
  stride: number;
  walk: number;
  run: number;
  acts: Act[];
  recoil: number;
  flinch: number;
  dodge: number;
  fall: number;
}

/** A soldier as he is drawn, possibly between two cells and two facings. */
interface Figure extends Soldier {
  at: Point;
  /** In radians on the plane. */
  heading: number;
  motion: Motion;
}

/** All that decides how a body looks. `heading` is on the screen. */
type Likeness = Pick<Figure, "side" | "posture" | "weapon" | "heading" | "motion" | "red"> & {
  style: "solid" | "ghost" | "memory";
};

/** Something brief on the board. `age` runs from 0 to 1. */
type Effect = { age: number; at: Point } & (
  | { kind: "text"; soldier: string; text: string; colour: string; size: number }
  | { kind: "tracer"; to: Point; side: Side; struck: boolean }
  | { kind: "aim"; to: Point; side: Side }
  | { kind: "wound"; heading: number; critical: boolean }
  | { kind: "grenade"; to: Point }
  | { kind: "blast" }
  | { kind: "healing" }
  /** Somebody at `at` fired at `to`: worth an arrow if either is off the screen. */
  | { kind: "fire"; to: Point; side: Side }
  /** Fire came from an unseen place in this direction. */
  | { kind: "bearing"; heading: number }
);

/** A map as seen from one angle and distance. `zoom` is in the page's pixels for each cell. */
type Lens = { land: import("./land.js").Land; zoom: number; angle: number };

/** A cell, with its centre on the plane and as turned by a lens. */
type Spot = { column: number; row: number; ground: string; at: Point; turned: Point };

/** Paints what goes over the light, if a piece of land has any. */
type Finish = ((pen: Pen) => void) | null;

type Look =
  "wall" | "tree" | "crag" | "sill" | "crate" | "barrels" | "sandbags" | "hay" | "logs" | "boulder" | "bush" | "rubble";

interface Scenery {
  /** A map whose name has one of these words gets this scenery. */
  words: RegExp;
  /** Two colours that blend into each other, and a third that lies on them in patches. */
  soil: [Colour, Colour, Colour];
  /** The colour of the tracks between exits. */
  track: Colour;
  /** Shares of the ground. */
  paved: number;
  grassy: number;
  flowers?: boolean;
  floor: { colour: Colour; planks: boolean } | null;
  wall: { top: Colour; side: Colour; rim: Colour };
  high: Look[];
  medium: Look[];
  small: Look[];
  /** So many small obstacles that touch are reedy water. */
  pond: number | null;
  /** Whether short gaps in the water are planked. */
  bridges?: boolean;
}

/** Words or marks that want a place on the screen. */
interface Label {
  kind: "pointer" | "tag" | "caption" | "ghost" | "note" | "name" | "place";
  text: string;
  /** The soldier whom it is about. */
  soldier?: string;
  picture: import("./sprites.js").Sprite;
  /** What it belongs to, on the screen. */
  anchor: Point;
  /** Where its centre would best be, from the anchor. The first with room is taken. */
  offsets: Point[];
  alpha?: number;
}

type PlacedLabel = Label & Box & { moved: boolean };

/** What can change on the field besides soldiers, at `ms` of a round. */
type Surroundings = { fixtures: Fixture[]; hazards: Hazard[]; scores: Score[]; ms: number };

// Made from client/schema.json by ffi/generate/main.py. Do not edit it.

type Cell = [number, number];
type Slot = "inventory" | { weapon?: number; belt?: number; armor?: Zone };
type Activity = "aim" | "reload" | "switch" | "throw" | "medicate" | "handle" | "pose" | "watch" | "wait";
type BattleResult = "won" | "lost" | "draw" | "none";
type ConnectionState = "connecting" | "online" | "retrying" | "closed";
type Facing = "E" | "SE" | "S" | "SW" | "W" | "NW" | "N" | "NE";
type FireMode = "snap" | "single" | "burst" | "aimed";
type Gait = "walk" | "run";
type GearUse = "use" | "throw" | "merge" | "pack" | "equip" | "drop" | "take" | "take_all" | "open";
type Grid = "square" | "hex";
type Ground = "free" | "small" | "medium" | "high";
type Impact = "miss" | "dodge" | "hit" | "critical";
type ItemClass = "weapon" | "armor" | "grenade" | "medicine" | "ammunition" | "other";
type KillerKind = "player" | "npc" | "own" | "unseen";
type LineKind = "hit" | "critical" | "miss" | "death" | "skipped" | "note";
type Opponents = "computer" | "people";
type PileKind = "corpse" | "container" | "ground";
type Posture = "stand" | "crouch" | "prone";
type Presence = "in_sight" | "last_seen" | "dead" | "unseen";
type Side = "own" | "ally" | "enemy" | "npc";
type Strength = "easy" | "normal" | "hard";
type Zone = "head" | "chest" | "belly" | "arms" | "legs" | "feet";

interface Action {
  order: Order;
  start: number;
  end: number;
  points: number;
  pose: Pose;
  route: Cell[] | null;
  /** How many cells of the route he goes in this round. */
  steps: number;
  /** Why he will give it up. */
  skipped: string | null;
}

/** A zone of the map. */
interface Area {
  /** What the map calls it. */
  name: string;
  /** Sorted. */
  cells: Cell[];
}

interface Atlas {
  places: Place[];
}

interface Ban {
  reason: string;
  /** In seconds since 1970. */
  until: number | null;
}

/** The arena or location that he is in. */
interface Battle {
  id: string;
  /** The mode, or the location's name. */
  place: string;
  location: boolean;
  seat: string;
  team: string;
  players: Player[];
  /** The next round to be played. Round 0 is the deployment. */
  round: number;
  /** `planning`, `playback`, `travelling`, `watching` or `over`. */
  phase: string;
  /** Until the phase ends. Null with no timer. */
  ms_left: number | null;
  timer: boolean;
  ready: boolean;
  /** Whether the server holds the plan as it is shown. */
  plan_stands: boolean;
  resigned: boolean;
  /** Rounds without damage until the battle ends, while that is counted down. */
  quiet_rounds_left: number | null;
  ending: PastEnding | null;
  limits: Limits;
  /** It counts changes to the terrain too. Ask for the map again when it changes. */
  obstacles_found: number;
  soldiers: Soldier[];
  piles: Pile[];
  /** A queue for each of his soldiers. */
  plan: Queue[];
  /** If false, forecasts may be off. */
  same_simulation: boolean;
  /** False if the server is too old to drop or merge items, or to keep medicine for a wound. */
  gear_orders: boolean;
  /** The latest round that can be watched again. */
  last_film: number | null;
  /** He came during a battle, and joins at its next planning. */
  joining: boolean;
  hospital: Cell | null;
  /** Where his soldiers may start. It is empty except in round 0. */
  deployment: Cell[];
  goals: Goal[];
  /** Those that his side may know. */
  scores: Score[];
  hazards: Hazard[];
  /** `leave` then only puts it away. */
  by_mail: boolean;
  /** Null unless he is a spectator. */
  vantage: Vantage | null;
  /** He has given his leave to watch his side's view. */
  allows_watching: boolean;
  /** All of his side have. */
  open_to_spectators: boolean;
}

/** What he carries on with from earlier rounds, while he has no orders. */
interface Carried {
  route: Cell[];
  /** How many cells of the route fit in this round. */
  steps: number;
  gait: Gait | null;
  watch: boolean;
}

interface Chance {
  soldier: string;
  percent: number | null;
  /** Why there is no shot. */
  text?: string | null;
  turns_red: boolean;
}

interface Chances {
  enemies: Chance[];
  /** Each is a column, a row and a percent. */
  cells: [number, number, number][];
}

/** One operation of a JSON Patch. */
interface Change {
  /** It is always `replace`. */
  op: string;
  /** A JSON Pointer. It is empty for the whole state. */
  path: string;
  /** The new value there. */
  value: any;
}

interface Companion {
  name: string;
  /** Whether the round waits for him. */
  awaited: boolean;
  own: boolean;
}

interface Connection {
  state: ConnectionState;
  server: string;
  reason?: string;
  text?: string;
  /** What has happened, for people. */
  summary?: string;
  /** What he can do about it. */
  advice?: string;
  ban?: Ban | null;
  /** The key that `trust_key` would pin. */
  new_key?: string | null;
}

/** The shortest way to a place. */
interface Corpse {
  place: string;
  cell: Cell;
  /** Also the id that his soldier had. */
  pile: string;
  ms_left: number;
  /** Null if there is no way. */
  exits_away: number | null;
  /** Where the first exit leads. Null if he is there, or there is no way. */
  via: string | null;
}

interface Death {
  killer: Killer;
  /** Whether he was away when it happened. */
  away: boolean;
  ms_ago: number;
  lost: LostItems[];
  corpse: Corpse;
  has_film: boolean;
}

/** The objective that ended a battle. */
interface Decider {
  team: string;
  kind: string;
  text: string;
  /** If false, it was failed. */
  achieved: boolean;
}

/** The keys that any reply or event can have. */
interface Envelope {
  v: number;
  /** A reply has it, and an event does not. */
  ok?: boolean | null;
  /** That of the command. */
  id?: any;
  /** Why the command failed, as a code. */
  error?: string | null;
  /** The same for people. */
  text?: string | null;
  /** How the state has changed since the last message, if changes are sent. */
  changes?: Change[];
}

interface Exit {
  cell: Cell;
  to: string;
}

interface Film {
  /** The soldiers as they were at the start. */
  cast: Soldier[];
  /** In order of `ms`. */
  events: FilmEvent[];
  /** In order of `start`. */
  actions: FilmAction[];
  /** A forecast has none. */
  log: LogLine[];
  /** As they lay at the start of a round that he has played. */
  piles: Pile[] | null;
  /** These four are as they were at the start. A fixture overrides the map. */
  fixtures: Fixture[];
  hazards: Hazard[];
  scores: Score[];
  goals: Goal[];
}

/** Something that takes time. Another side's action is known by its end, and starts as long before as the rules say. */
interface FilmAction {
  soldier: string;
  action: Activity;
  start: number;
  end: number;
  /** Where he aims or throws, if that is known. */
  cell: Cell | null;
  /** The posture that he changes to. */
  posture?: Posture | null;
}

/** A door, a weak wall, or an obstacle that has been damaged. */
interface Fixture {
  cell: Cell;
  /** `door`, `weak_wall` or `obstacle`. */
  kind: string;
  /** A closed door is high, and an open one is free. */
  ground: Ground;
  /** The damage that it has taken. */
  wear: number;
  /** The damage with which it gets lower. With 0, it never does. */
  strength: number;
}

/** A film with all that is needed to show it. */
interface Footage {
  map: GameMap;
  piles: Pile[];
  film: Film;
}

/** The ground, as far as his side knows it. */
interface GameMap {
  name: string;
  grid: Grid;
  width: number;
  height: number;
  /** `.` is free. `s`, `m` and `#` are small, medium and high obstacles. */
  rows: string[];
  exits: Exit[];
  /** `rows` agree with them. */
  fixtures: Fixture[];
  city: boolean;
  full_health: number;
  /** How far a soldier sees, in cells. */
  sight_range: number;
  cone_degrees: number;
  /** Every kind of item, by name. */
  items: Record<string, ItemKind>;
}

/** The rules that the battle is played by. */
interface GameRules {
  /** With the keys of a ruleset's file. */
  ruleset: Record<string, any>;
  /** Every kind of item, by name. */
  items: Record<string, ItemKind>;
}

interface Gear {
  items: GearItem[];
  /** The weapon slot in use. */
  hand: number;
  /** How many items his pack holds. */
  limit: number;
  /** Those within his reach. */
  piles: GearPile[];
}

/** What he could do next, and the order for it. */
interface GearAction {
  action: GearUse;
  order: Order;
  ms: number;
  points: number;
  /** Why it cannot be done next. */
  refused: string | null;
  /** For medicine: he is at full health, unless he is hit first. */
  needless?: boolean | null;
}

interface GearItem {
  id: string;
  /** Null for a kind from a later version. */
  kind: string | null;
  class: ItemClass;
  slot: Slot | null;
  /** The slots in which it is ready for use. */
  fits: Slot[];
  cartridges: number;
  durability: number;
  bound: boolean;
  /** What the host's backend calls it. */
  reference: string | null;
  actions: GearAction[];
}

interface GearPile {
  id: string;
  kind: PileKind;
  /** Whose corpse it is, if the side knows. */
  name: string | null;
  open: boolean;
  /** Whether the side sees what is in it. */
  known: boolean;
  actions: GearAction[];
  items: GearItem[];
}

/** One soldier's orders, in the order that he carries them out. */
interface GivenQueue {
  soldier: string;
  orders: Order[];
}

/** An objective that his side may know of. */
interface Goal {
  /** Whose it is. */
  team: string;
  kind: string;
  /** One sentence for people. */
  text: string;
  /** `fight`, `hold`, `reach`, `escort`, `kill`, `carry` or `survive`. */
  task: string;
  /** Where to be. */
  areas: Area[];
  /** Whom to escort or kill. */
  soldier: string | null;
  /** The kind of item to carry. */
  item: string | null;
  /** Where to look for that item or soldier. */
  source: Area | null;
  /** What it has earned, if his side may know. */
  points: number | null;
  to_win: number | null;
  /** The round after which it is achieved. */
  last_round: number | null;
}

/** A cloud of smoke, or a grenade whose fuse is burning. */
interface Hazard {
  cell: Cell;
  item: string | null;
  smoke: boolean;
  /** When it clears or goes off, from the start of the film, or else of the next round. */
  ends: number;
  /** The cells that the smoke fills. */
  cells: Cell[];
}

/** A class that a built squad can hire from. */
interface HireClass {
  name: string;
  title: string;
  description: string;
  cost: number;
  health: number;
  sight: number;
  /** In percent of the usual. */
  pace: number;
  stats: Stats;
  /** The titles of what he comes with. */
  items: string[];
}

interface Item {
  id: string;
  /** Null for a kind from a later version. */
  kind: string | null;
  class: ItemClass;
  slot: Slot | null;
  /** The slots in which it is ready for use. */
  fits: Slot[];
  cartridges: number;
  durability: number;
  bound: boolean;
  /** What the host's backend calls it. */
  reference: string | null;
}

/** Which of the numbers it has depends on its class. */
interface ItemKind {
  title: string;
  class: ItemClass;
  damage?: number | null;
  accuracy?: number | null;
  range?: number | null;
  falloff?: number | null;
  magazine?: number | null;
  ammunition?: string | null;
  durability?: number | null;
  modes?: Record<string, ModeNumbers> | null;
  cartridges?: number | null;
  zone?: Zone | null;
  protection?: number | null;
  radius?: number | null;
  heals?: number | null;
  max_range?: number | null;
  pellets?: number | null;
  breach?: number | null;
  fuse_ms?: number | null;
  smoke_ms?: number | null;
}

/** A battle that he waits to come into. */
interface Joining {
  place: string;
  round: number;
  ms_left: number;
}

interface KeptReplay {
  battle: string;
  /** In seconds since 1970. */
  saved: number;
  /** Null for a damaged file. */
  place: string | null;
  players: string[];
  result: BattleResult | null;
  summary: string | null;
  rounds: number | null;
}

interface KeptReplays {
  /** Newest first. */
  replays: KeptReplay[];
  limit: number;
}

interface Killer {
  kind: KillerKind;
  name: string | null;
  weapon: string | null;
  direction: Facing | null;
  zone: Zone | null;
}

/** What a screen needs of the rules to lay out its controls. */
interface Limits {
  round_ms: number;
  /** Null where the budget is time. */
  points: number | null;
  postures: Posture[];
  /** Whether the rules have the order `engage`. */
  engage: boolean;
  /** Likewise `treat`. */
  first_aid: boolean;
  /** Likewise `watch_in`. */
  watch_choice: boolean;
  /** Whether a watch fires at anyone in view, and not only at one who is stepping. */
  watch_on_sight: boolean;
  watch_shots: number;
}

/** One that he may watch. */
interface ListedBattle {
  battle: string;
  mode: string;
  map: string;
  players: Seated[];
  /** In milliseconds since 1970. */
  began: number;
  /** For the whole field. Null if that cannot be watched. */
  rounds_late: number | null;
  /** The teams whose view can be watched. */
  open_sides: string[];
}

interface Log {
  lines: LogLine[];
}

/** One sentence, and the moment that it tells of. */
interface LogLine {
  /** Null while travelling. */
  round: number | null;
  ms: number;
  kind: LineKind;
  /** Whom it happened to. */
  soldier: string;
  side: Side;
  text: string;
}

/** What is left of a move that carries on over several rounds. */
interface LongRoute {
  /** How fast he goes. */
  gait: Gait;
  /** Those still ahead. The last is the goal. */
  waypoints: Cell[];
}

interface LostItems {
  kind: string;
  count: number;
  cartridges: number;
}

interface MailEntry {
  /** `open_match` takes it too. */
  battle: string;
  mode: string;
  /** Null in a queue. */
  code: string | null;
  players: string[];
  /** In seconds since 1970. */
  since: number;
}

interface MailMatch {
  battle: string;
  mode: string;
  map: string;
  players: Seated[];
  /** The next round to be played. */
  round: number;
  your_turn: boolean;
  /** The names of the others who are not ready. */
  waiting_for: string[];
  /** In seconds since 1970. Null once it is over. */
  deadline: number | null;
  /** It stays in the list until he has seen its end. */
  over: boolean;
}

/** His matches by mail. */
interface MailMatches {
  /** Those in which it is his turn come first, and then the most urgent. */
  matches: MailMatch[];
  /** Places in queues, and challenges, that wait for others. */
  entries: MailEntry[];
}

interface Member {
  name: string;
  team: string;
  own: boolean;
  /** Empty for one that he has built. */
  squad: string | null;
  ready: boolean;
  away: boolean;
}

interface Mode {
  name: string;
  title: string;
  description: string;
  teams: number;
  players_per_team: number;
  computers: number;
  squads: string[];
  /** This and the rest are null or empty on a server of the first release. */
  grid: Grid | null;
  round_ms: number | null;
  points: number | null;
  maps: string[];
  /** Whether it starts with round 0. */
  deployment: boolean;
  /** Empty for a plain fight between equal teams. */
  sides: ModeSide[];
  /** What a squad can be built from. */
  classes: HireClass[];
  shop: Ware[];
  /** Null if it is the server's usual. */
  planning_ms: number | null;
  /** Whether rounds wait for players who are not connected. */
  by_mail: boolean;
  rated: boolean;
  /** Whether it can have spectators. */
  spectators: boolean;
}

interface ModeNumbers {
  ms: number;
  points: number;
  cartridges: number;
  accuracy: number;
  critical: number;
}

/** One team of a mode. */
interface ModeSide {
  team: string;
  /** Null if the host gave none. */
  title: string | null;
  /** Seats that people can take. */
  players: number;
  /** Seats that are always the computer's. */
  computers: number;
  strength: Strength;
  squads: string[];
  /** What a built squad may cost. With 0, none can be built. */
  budget: number;
  max_soldiers: number;
  /** A sentence for each that is no secret. */
  objectives: string[];
}

interface Offer {
  battle: string;
  /** Their names. With none, the offer is withdrawn. */
  by: string[];
}

interface OneFilm {
  film: Film;
}

/** A gateway's reply to `open`. */
interface Opened {
  /** Keep it, and give it next time to be the same guest. */
  secret: string;
}

/** What a game is opened with. */
interface Options {
  /** `HOST:PORT`. By default it is `127.0.0.1:7777`. */
  server?: string | null;
  /** Others of the same world. */
  more_servers?: string[];
  /** Without one he has the name in his profile. */
  name?: string | null;
  /** A JWT from the host's backend. Without one he is a guest. */
  ticket?: string | null;
  /** The key that the server must have, in hex. */
  server_key?: string | null;
  /** The folder for his guest account and replays. If it is empty, nothing is kept. */
  profile?: string | null;
  /** Whether replies and events tell the state by `changes`. */
  changes?: boolean | null;
  /** With 0, he is offered only modes without objectives, deployment, classes or doors. */
  edition?: number | null;
}

interface PastBattle {
  battle: string;
  /** In seconds since 1970. */
  finished: number;
  place: string;
  reason: string;
  result: BattleResult;
  winner: string | null;
  /** Null for a location's battle, and for one that the first release played. */
  map: string | null;
  rounds: number | null;
  scores: Score[];
  seats: PastSeat[];
}

interface PastEnding {
  /** The event that told of it. */
  event: string;
  battle: string;
  reason: string;
  text: string;
  winner: string | null;
  /** A battle that he missed has no seed. */
  seed?: string | null;
  /** Whether the seed is the one that was promised at the start. */
  seed_matches?: boolean | null;
  place: string;
  result: BattleResult;
  cause: string;
  /** How it went, for people. */
  summary: string;
  winners: string[];
  players: string[];
  squads: SquadReport[];
  rounds: number | null;
  /** Empty if it had no objectives. */
  scores: Score[];
  decided_by: Decider | null;
  while_away: boolean;
  /** Whether its replay is kept: in the profile, or with a gateway by the client. */
  replay: boolean;
  /** Whom `rematch` would ask. */
  rematch: Opponents | null;
}

interface PastSeat {
  name: string;
  team: string;
  computer: boolean;
  own: boolean;
  squad: string;
  /** `won`, `lost`, `drew`, `wiped_out`, `resigned`, `forfeited`, `never_came`, `computer` or `undecided`. */
  fate: string;
  kills: number;
  damage: number;
  /** These two are null unless it was rated. */
  rating_before: number | null;
  rating_after: number | null;
}

interface Pile {
  id: string;
  cell: Cell;
  kind: PileKind;
  corpse: boolean;
  open: boolean;
  items: Item[];
}

/** The shortest way to a place. */
interface Place {
  name: string;
  city: boolean;
  /** Its column and row on the map of the world. */
  at: [number, number];
  exits: string[];
  /** Null if there is no way. */
  exits_away: number | null;
  /** Where the first exit leads. Null if he is there, or there is no way. */
  via: string | null;
  /** The place before it on the way from where he is. */
  from: string | null;
}

interface Player {
  seat: string;
  team: string;
  name: string;
  computer: boolean;
  ready: boolean;
  /** His connection is lost. */
  away: boolean;
  /** He has resigned or was put out, or is a teammate whose squad has fallen. */
  out: boolean;
  departure: string | null;
}

/** Where a soldier is, and how. */
interface Pose {
  /** The cell that he counts as being in. */
  cell: Cell;
  /** Where he looks. */
  facing: Facing;
  /** How low he keeps. */
  posture: Posture;
}

/** One soldier's orders, and what is foreseen to come of them. */
interface Queue {
  soldier: string;
  end: number;
  points_left: number | null;
  pose: Pose;
  cartridges: number;
  weapon: Weapon | null;
  actions: Action[];
  carried: Carried | null;
  steps: Cell[];
  waits: Wait[];
  /** As the plan leaves it. */
  gear: Gear;
}

interface Rank {
  /** From 1. Null past 10,000. */
  place: number | null;
  name: string;
  rating: number;
  battles: number;
  wins: number;
}

interface Recruit {
  name: string;
  stats: Stats;
  weapons: string[];
  gear: Supply[];
}

/** The replay that is open. */
interface Replay {
  /** Null if its file does not say. */
  battle: string | null;
  place: string;
  rounds: number;
  round_ms: number;
  teams: ReplayTeam[];
  /** Those whose view can be shown. */
  sides: ReplayTeam[];
  /** Why there are none. */
  no_sides: string | null;
  ending: ReplayEnding;
}

interface ReplayEnding {
  text: string;
  winner: string | null;
}

interface ReplayTeam {
  team: string;
  name: string;
}

interface Score {
  team: string;
  points: number;
}

interface Seated {
  name: string;
  team: string;
  computer: boolean;
  own: boolean;
}

/** Each cell is its row times the map's width, plus its column. */
interface Sight {
  cells: number[];
  /** Those of each pose, if they were asked for. */
  each: number[][] | null;
}

/** Where a soldier is, and how. */
interface Soldier {
  id: string;
  name: string;
  team: string;
  seat: string;
  side: Side;
  /** His place in his squad, from 1, for the whole battle. Null for those of other players. */
  number: number | null;
  /** Who commands him. Null in the world. */
  player: string | null;
  presence: Presence;
  /** The cell that he counts as being in. */
  cell: Cell;
  /** Where he looks. */
  facing: Facing;
  /** How low he keeps. */
  posture: Posture;
  health: number;
  red: boolean;
  weapon: string | null;
  class?: SoldierClass | null;
  armor?: (string | null)[] | null;
  /** These three are known only of his side's living soldiers. */
  stats?: Stats | null;
  standing?: Standing | null;
  items?: Item[] | null;
}

/** Its numbers hold for him in place of the map's. */
interface SoldierClass {
  name: string;
  full_health: number;
  sight_range: number;
  /** In percent of the usual. */
  pace: number;
}

interface Squad {
  title: string;
  description: string;
  soldiers: Recruit[];
}

interface SquadReport {
  name: string;
  team: string;
  computer: boolean;
  own: boolean;
  departure: string | null;
  soldiers: Survivor[];
  fallen: number;
}

/** What a soldier does in a round for which he has no orders. */
interface Standing {
  /** The move that he carries on with. */
  route: LongRoute | null;
  /** Whether he takes up his watch again. */
  watch: boolean;
}

/** All that a screen shows. */
interface State {
  name: string;
  account: string | null;
  connection: Connection;
  round_trip_ms: number | null;
  modes: Mode[];
  /** By name. */
  squads: Record<string, Squad>;
  /** Null unless the server has said. */
  has_world: boolean | null;
  /** The server is about to restart. */
  draining: boolean;
  waiting: Waiting | null;
  battle: Battle | null;
  /** A battle that ended while he was away. */
  missed: PastEnding | null;
  /** Who waits for him to play their last battle again. */
  rematch: Offer | null;
  replay: Replay | null;
  joining: Joining | null;
  /** In the world: who is in his location. */
  company: Companion[];
  death: Death | null;
  corpses: Corpse[];
  /** His matches by mail. Those in which it is his turn come first. */
  matches: MailMatch[];
  /** By mail: places in queues, and challenges, that wait for others. */
  entries: MailEntry[];
  /** The names of those whose chat he does not get. */
  muted: string[];
}

/** A soldier's abilities. Each runs from 1 to 10, and 5 is average. */
interface Stats {
  /** Raises his chance to dodge. */
  agility: number;
  /** Shortens his steps. */
  endurance: number;
}

interface Supply {
  title: string;
  count: number;
}

interface Survivor {
  name: string;
  /** 0 if he has fallen. */
  health: number;
}

/** Where a grenade can go. Each cell is its row times the map's width, plus its column. */
interface Throw {
  from: Cell;
  cells: number[];
  /** For the cell asked about, if it can be reached: each cell that the blast hurts, and the damage. */
  blast: [number, number][];
  /** Why that cell cannot be reached. */
  text: string | null;
  turns_red: boolean;
}

/** What a spectator is shown. One of the two is null. */
interface Vantage {
  /** Whose view it is. */
  team: string | null;
  /** For the whole field, which is empty until its first round is that old. */
  rounds_late: number | null;
}

/** The state of a viewer that has no game behind it. */
interface ViewerState {
  replay: Replay;
}

/** He lets a comrade pass. */
interface Wait {
  cell: Cell;
  start: number;
  end: number;
}

/** A queue or a private room. */
interface Waiting {
  mode: string;
  /** Null in a queue. */
  code: string | null;
  players: Member[];
  owner: boolean;
  /** In the room of a rematch, those who may yet come. */
  invited: string[] | null;
  /** Until the computer takes a queue's free seats. */
  fills_in_ms: number | null;
  /** By mail: the entry, which waits while he is away. `leave` puts it away, and `cancel` ends it. */
  entry: string | null;
}

/** An item that can be bought for a soldier. */
interface Ware {
  name: string;
  title: string;
  /** Its table in the file of items, such as `weapons`. */
  table: string;
  cost: number;
}

interface Weapon {
  kind: string;
  magazine: number;
  modes: WeaponMode[];
}

interface WeaponMode {
  mode: FireMode;
  ms: number;
  points: number;
}

/** The kinds from `outfitted` on, and the keys that may be left out, come only in a forecast or in the truth of a replay. */
interface FilmEvent {
  ms: number;
  soldier: string | null;
  event: "turn" | "step" | "posed" | "sighted" | "lost" | "shot" | "struck" | "died" | "left" | "marked" | "threw" | "blast" | "healed" | "armed" | "blocked" | "did" | "skipped" | "stood_down" | "finished" | "found_obstacle" | "found_pile" | "terrain_changed" | "found_hazard" | "deployed" | "scored" | "outfitted" | "spent" | "done" | "dropped";
  facing?: Facing;
  cell?: Cell | null;
  time?: number;
  run?: boolean;
  posture?: Posture;
  pose?: Pose;
  health?: number;
  weapon?: string | null;
  red?: boolean;
  mode?: FireMode;
  overwatch?: boolean;
  target?: string | null;
  by?: string | null;
  direction?: Facing | null;
  from?: Cell | null;
  impact?: Impact;
  zone?: Zone | null;
  damage?: number;
  item?: string | null;
  witnesses?: number[] | null;
  deed?: string;
  text?: string;
  order?: number;
  reason?: string;
  team?: string | null;
  ground?: Ground;
  pile?: string;
  corpse?: boolean;
  fixture?: Fixture;
  hazard?: Hazard;
  points?: number;
  armor?: (number | null)[];
  id?: string;
}

interface GameEvent {
  event: "connected" | "disconnected" | "idle" | "waiting" | "joined" | "joining" | "scene" | "phase" | "plan_stands" | "readiness" | "round_played" | "round_missed" | "passed" | "roll" | "ended" | "missed" | "rematch" | "refused" | "chat" | "announcement" | "draining" | "atlas" | "company" | "died" | "corpses" | "matches" | "battles" | "watchable" | "history" | "replay_fetched" | "leaderboard" | "muted" | "reported";
  account?: string;
  reason?: string;
  text?: string;
  summary?: string;
  advice?: string;
  ban?: Ban | null;
  new_key?: string | null;
  server?: string;
  retrying?: boolean;
  place?: string;
  same_simulation?: boolean;
  in_battle?: boolean;
  round?: number;
  phase?: string;
  film?: Film;
  battle?: string;
  winner?: string | null;
  seed?: string | null;
  seed_matches?: boolean | null;
  result?: BattleResult;
  cause?: string;
  winners?: string[];
  players?: string[];
  squads?: SquadReport[];
  rounds?: number | null;
  scores?: Score[];
  decided_by?: Decider | null;
  while_away?: boolean;
  replay?: boolean;
  rematch?: Opponents | null;
  replay_file?: string | null;
  by?: string[];
  soldier?: string | null;
  order?: number | null;
  question?: string | null;
  name?: string;
  team_only?: boolean;
  on?: boolean;
  battles?: ListedBattle[];
  results?: PastBattle[];
  mode?: string;
  ranks?: Rank[];
  own?: Rank | null;
}

/** An intention. The server works out every time, cost and roll. */
interface Order {
  order: "move" | "turn" | "pose" | "shoot" | "shoot_cell" | "watch" | "wait" | "reload" | "switch" | "throw" | "medicate" | "stow" | "open" | "loot" | "exit" | "drop" | "take" | "heal" | "merge" | "door" | "treat" | "engage" | "watch_in" | "deploy";
  gait?: Gait;
  long?: boolean;
  given?: number;
  waypoints?: Cell[];
  facing?: Facing;
  posture?: Posture;
  target?: string;
  mode?: FireMode;
  cell?: Cell;
  standing?: boolean;
  time?: number;
  item?: string | null;
  slot?: Slot;
  pile?: string;
  open?: boolean;
}

interface Replies {
  open: Opened;
  map: GameMap;
  rules: GameRules;
  sight: Sight;
  chances: Chances;
  throw: Throw;
  forecast: OneFilm;
  recall: OneFilm;
  log: Log;
  film: Footage;
  fatal_round: Footage;
  replays: KeptReplays;
  atlas: Atlas;
  matches: MailMatches;
}

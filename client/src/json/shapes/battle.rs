//! The battle, the plan, and the answers to questions about them.

use std::collections::BTreeMap;

use serde_json::{Map, Value};
use wego_protocol::{Cell, FireMode, Gait, Ground, Millis, Pose, Posture, Standing, Stats};
use wego_sim::Grid;

use super::{Gear, Goal, Item, ItemKind, PastEnding, Pile, Score, Vantage};
use crate::json::id::{HexId, Id};
use crate::json::order::JsonOrder;
use crate::json::written::Written;

words! {
    /// Whose a soldier is.
    enum Side { Own, Ally, Enemy, Npc }
    /// One who is `unseen` comes into sight later in a film.
    enum Presence { InSight, LastSeen, Dead, Unseen }
}

shapes! {
    /// The arena or location that he is in.
    struct Battle {
        id: HexId,
        /// The mode, or the location's name.
        place: String,
        location: bool,
        seat: Id,
        team: Id,
        players: Vec<Player>,
        /// The next round to be played. Round 0 is the deployment.
        round: u32,
        /// `planning`, `playback`, `travelling`, `watching` or `over`.
        phase: &'static str,
        /// Until the phase ends. Null with no timer.
        ms_left: Option<u64>,
        timer: bool,
        ready: bool,
        /// Whether the server holds the plan as it is shown.
        plan_stands: bool,
        resigned: bool,
        /// Rounds without damage until the battle ends, while that is counted down.
        quiet_rounds_left: Option<u32>,
        ending: Option<PastEnding>,
        limits: Limits,
        /// It counts changes to the terrain too. Ask for the map again when it changes.
        obstacles_found: usize,
        soldiers: Written<Vec<Soldier>>,
        piles: Written<Vec<Pile>>,
        /// A queue for each of his soldiers.
        plan: Vec<Written<Queue>>,
        /// If false, forecasts may be off.
        same_simulation: bool,
        /// False if the server is too old to drop or merge items, or to keep medicine for a wound.
        gear_orders: bool,
        /// The latest round that can be watched again.
        last_film: Option<u32>,
        /// He came during a battle, and joins at its next planning.
        joining: bool,
        hospital: Option<Cell>,
        /// Where his soldiers may start. It is empty except in round 0.
        deployment: Vec<Cell>,
        goals: Vec<Goal>,
        /// Those that his side may know.
        scores: Vec<Score>,
        hazards: Vec<Hazard>,
        /// `leave` then only puts it away.
        by_mail: bool,
        /// Null unless he is a spectator.
        vantage: Option<Vantage>,
        /// He has given his leave to watch his side's view.
        allows_watching: bool,
        /// All of his side have.
        open_to_spectators: bool,
    }

    struct Player {
        seat: Id,
        team: Id,
        name: String,
        computer: bool,
        ready: bool,
        /// His connection is lost.
        away: bool,
        /// He has resigned or was put out, or is a teammate whose squad has fallen.
        out: bool,
        departure: Option<&'static str>,
    }

    /// What a screen needs of the rules to lay out its controls.
    struct Limits {
        round_ms: Millis,
        /// Null where the budget is time.
        points: Option<u32>,
        postures: &'static [Posture],
        /// Whether the rules have the order `engage`.
        engage: bool,
        /// Likewise `treat`.
        first_aid: bool,
        /// Likewise `watch_in`.
        watch_choice: bool,
        /// Whether a watch fires at anyone in view, and not only at one who is stepping.
        watch_on_sight: bool,
        watch_shots: u32,
    }

    struct Soldier {
        id: Id,
        name: String,
        team: Id,
        seat: Id,
        side: Side,
        /// His place in his squad, from 1, for the whole battle. Null for those of other players.
        number: Option<usize>,
        /// Who commands him. Null in the world.
        player: Option<String>,
        presence: Presence,
        #[serde(flatten)]
        pose: Pose,
        health: u16,
        red: bool,
        weapon: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        class: Option<SoldierClass>,
        #[serde(skip_serializing_if = "Option::is_none")]
        armor: Option<Vec<Option<String>>>,
        /// These three are known only of his side's living soldiers.
        #[serde(skip_serializing_if = "Option::is_none")]
        stats: Option<Stats>,
        #[serde(skip_serializing_if = "Option::is_none")]
        standing: Option<Standing>,
        #[serde(skip_serializing_if = "Option::is_none")]
        items: Option<Vec<Item>>,
    }

    /// Its numbers hold for him in place of the map's.
    struct SoldierClass {
        name: String,
        full_health: u16,
        sight_range: u32,
        /// In percent of the usual.
        pace: u16,
    }

    /// One soldier's orders, and what is foreseen to come of them.
    struct Queue {
        soldier: Id,
        end: Millis,
        points_left: Option<u32>,
        pose: Pose,
        cartridges: u16,
        weapon: Option<Weapon>,
        actions: Vec<Action>,
        carried: Option<Carried>,
        steps: Vec<Cell>,
        waits: Vec<Wait>,
        /// As the plan leaves it.
        gear: Gear,
    }

    struct Action {
        order: JsonOrder,
        start: Millis,
        end: Millis,
        points: u32,
        pose: Pose,
        route: Option<Vec<Cell>>,
        /// How many cells of the route he goes in this round.
        steps: u32,
        /// Why he will give it up.
        skipped: Option<String>,
    }

    /// What he carries on with from earlier rounds, while he has no orders.
    struct Carried {
        route: Vec<Cell>,
        /// How many cells of the route fit in this round.
        steps: usize,
        gait: Option<Gait>,
        watch: bool,
    }

    /// He lets a comrade pass.
    struct Wait {
        cell: Cell,
        start: Millis,
        end: Millis,
    }

    struct Weapon {
        kind: String,
        magazine: u16,
        modes: Vec<WeaponMode>,
    }

    struct WeaponMode {
        mode: FireMode,
        ms: Millis,
        points: u32,
    }

    /// The ground, as far as his side knows it.
    struct GameMap {
        name: String,
        #[schemars(with = "GridName")]
        grid: Grid,
        width: u16,
        height: u16,
        /// `.` is free. `s`, `m` and `#` are small, medium and high obstacles.
        rows: Vec<String>,
        exits: Vec<Exit>,
        /// `rows` agree with them.
        fixtures: Vec<Fixture>,
        city: bool,
        full_health: u16,
        /// How far a soldier sees, in cells.
        sight_range: u32,
        cone_degrees: u32,
        /// Every kind of item, by name.
        items: BTreeMap<String, ItemKind>,
    }

    /// A door, a weak wall, or an obstacle that has been damaged.
    #[derive(PartialEq)]
    struct Fixture {
        cell: Cell,
        /// `door`, `weak_wall` or `obstacle`.
        kind: &'static str,
        /// A closed door is high, and an open one is free.
        ground: Ground,
        /// The damage that it has taken.
        wear: u16,
        /// The damage with which it gets lower. With 0, it never does.
        strength: u16,
    }

    /// A cloud of smoke, or a grenade whose fuse is burning.
    #[derive(PartialEq)]
    struct Hazard {
        cell: Cell,
        item: Option<String>,
        smoke: bool,
        /// When it clears or goes off, from the start of the film, or else of the next round.
        ends: Millis,
        /// The cells that the smoke fills.
        cells: Vec<Cell>,
    }

    struct Exit {
        cell: Cell,
        to: String,
    }

    /// The rules that the battle is played by.
    struct GameRules {
        /// With the keys of a ruleset's file.
        ruleset: Map<String, Value>,
        /// Every kind of item, by name.
        items: BTreeMap<String, ItemKind>,
    }

    /// Each cell is its row times the map's width, plus its column.
    struct Sight {
        cells: Vec<u32>,
        /// Those of each pose, if they were asked for.
        each: Option<Vec<Vec<u32>>>,
    }

    struct Chances {
        enemies: Vec<Chance>,
        /// Each is a column, a row and a percent.
        cells: Vec<[u16; 3]>,
    }

    struct Chance {
        soldier: Id,
        percent: Option<u8>,
        /// Why there is no shot.
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
        turns_red: bool,
    }

    /// Where a grenade can go. Each cell is its row times the map's width, plus its column.
    struct Throw {
        from: Cell,
        cells: Vec<u32>,
        /// For the cell asked about, if it can be reached: each cell that the blast hurts, and the damage.
        blast: Vec<[u32; 2]>,
        /// Why that cell cannot be reached.
        text: Option<String>,
        turns_red: bool,
    }
}

#[derive(schemars::JsonSchema)]
#[schemars(rename = "Grid", rename_all = "lowercase")]
#[allow(dead_code, reason = "it only describes the simulation's own type")]
pub(super) enum GridName {
    Square,
    Hex,
}

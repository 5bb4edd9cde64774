//! What a side perceived in a round.

use bitcode::{Decode, Encode};
use serde::{Deserialize, Serialize};

use crate::limits::MAX_SERVER_MESSAGE;
use crate::wire::{Part, Reader, USUAL_BYTES, Unknown, read_mixed, write_mixed, write_part};
use crate::{
    Cell, DecodeError, Facing, FireMode, Fixture, Ground, Hazard, ItemKind, Millis, PileId, Pose,
    Posture, Reason, SoldierId, Team, Zone,
};

/// One thing that a side saw, or that happened to one of its soldiers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Event {
    /// When, from the round's start. While travelling, on the location's own clock.
    pub ms: Millis,
    /// Whom it is about. Blasts and discoveries are about nobody.
    pub soldier: Option<SoldierId>,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind,
}

mixed! {
    /// What happened. An enemy's `health` is always rounded up to a quarter of full health.
    #[serde(tag = "event", rename_all = "snake_case")]
    pub enum EventKind {
        /// An enemy came into sight.
        1 => Sighted {
            /// Where he is.
            pose: Pose,
            /// What he has left.
            health: u16,
            /// What he has in his hand.
            weapon: Option<ItemKind>,
            /// In a location: whether he is RED.
            red: bool,
        },
        /// An enemy went out of sight.
        2 => Lost,
        /// A stretch of turns and steps. [`Event::beats`] unrolls it.
        3 => Moved {
            /// In order of time.
            legs: Vec<Leg>,
        },
        /// He stood up, crouched or lay down.
        4 => Posed {
            /// His new posture.
            posture: Posture,
        },
        /// He fired.
        5 => Shot {
            /// With what.
            weapon: ItemKind,
            /// In which fire mode.
            mode: FireMode,
            /// Whether he fired from a watch.
            overwatch: bool,
            /// Where he aimed, if the side sees that too.
            cell: Option<Cell>,
        },
        /// One cartridge or blast was rolled against him.
        6 => Struck {
            /// The attacker, if the side sees him.
            by: Option<SoldierId>,
            /// Where it came from, for a comrade who was hit from an unseen place.
            direction: Option<Facing>,
            /// How the roll went.
            impact: Impact,
            /// The part of the body, if one was hit.
            zone: Option<Zone>,
            /// The health that it took.
            damage: u16,
            /// What he has left.
            health: u16,
        },
        /// He died.
        7 => Died,
        /// He threw a grenade.
        8 => Threw {
            /// Its kind.
            item: ItemKind,
        },
        /// A grenade went off.
        9 => Blast {
            /// Its kind.
            item: ItemKind,
            /// The centre of the blast.
            cell: Cell,
        },
        /// He used medicine.
        10 => Healed {
            /// What he has now.
            health: u16,
        },
        /// The weapon in his hand changed.
        11 => Armed {
            /// What he holds now.
            weapon: Option<ItemKind>,
        },
        /// A comrade's next cell is taken.
        12 => Blocked {
            /// That cell.
            cell: Cell,
            /// Who has it, if the side sees him.
            by: Option<SoldierId>,
        },
        /// A comrade did something that only his side is told of.
        13 => Did {
            /// What he did.
            deed: Deed,
        },
        /// A comrade's order was not carried out, or not finished.
        14 => Skipped {
            /// Its position in his queue, from 0.
            order: u8,
            /// Why.
            reason: Reason,
        },
        /// A comrade's long route or standing watch will not carry on into the next round.
        15 => StoodDown {
            /// Why.
            reason: Reason,
        },
        /// A comrade's last action of the round ended.
        16 => Finished,
        /// The side saw an obstacle that was not on its map.
        17 => FoundObstacle {
            /// Where it is.
            cell: Cell,
            /// How high it is.
            ground: Ground,
        },
        /// The side saw a corpse, a container or a pile on the ground for the first time.
        18 => FoundPile {
            /// Its id in the view.
            pile: PileId,
            /// Where it lies.
            cell: Cell,
            /// If false, its id says which of the others it is.
            corpse: bool,
        },
        /// He became RED, or ceased to be.
        19 => Marked {
            /// Whether he is RED now.
            red: bool,
        },
        /// He left the location.
        20 => Left,
        /// The side saw a door, a weak wall or an obstacle that is not as it remembered.
        21 => TerrainChanged {
            /// As it is now.
            fixture: Fixture,
        },
        /// The side saw smoke, or a live grenade, for the first time.
        22 => FoundHazard {
            /// What it is, and when it ends.
            hazard: Hazard,
        },
        /// A comrade took his place for the first round.
        23 => Deployed {
            /// Where he is.
            pose: Pose,
        },
        /// A team earned points, and the mode lets this side know.
        24 => Scored {
            /// Who earned them.
            team: Team,
            /// How many.
            points: u32,
        },
    }
}

codes! {
    /// What a comrade did.
    pub struct Deed {
        1 => RELOADED, "reloaded", "reloads";
        2 => STOWED, "stowed", "moves an item";
        3 => OPENED, "opened", "opens a container";
        4 => LOOTED, "looted", "takes an item";
        5 => YIELDED, "yielded", "lets a comrade go first";
        6 => DETOURED, "detoured", "goes around";
        7 => SWAPPED, "swapped", "starts to swap places";
        8 => STAGGERED, "staggered", "staggers";
        9 => WATCHING, "watching", "starts to watch";
        10 => AIMING, "aiming", "takes aim";
        11 => RESUMED, "resumed", "moves on";
        12 => DROPPED, "dropped", "drops an item";
        13 => MERGED, "merged", "merges ammunition";
        14 => OPENED_DOOR, "opened_door", "opens a door";
        15 => CLOSED_DOOR, "closed_door", "closes a door";
        16 => TREATED, "treated", "treats a comrade";
        17 => ENGAGED, "engaged", "stops to fight";
    }
}

/// How a roll against a soldier went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Impact {
    /// It went wide.
    Miss,
    /// It was on target, but he evaded it.
    Dodge,
    /// It did its damage.
    Hit,
    /// It did more than its usual damage.
    Critical,
}

impl Impact {
    /// Whether it is a hit, critical or not.
    pub fn is_hit(self) -> bool {
        matches!(self, Self::Hit | Self::Critical)
    }
}

/// A straight run of equal steps, or one change of facing if `steps` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode, Serialize, Deserialize)]
pub struct Leg {
    /// From the previous beat of the stretch to the first of this leg.
    pub delay: Millis,
    /// Where he looks, and so where he steps.
    pub facing: Facing,
    /// How many cells he goes.
    pub steps: u8,
    /// How long each step takes.
    pub step_time: Millis,
}

/// A moment of a stretch: the soldier's facing changes, or he counts as being in the next cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Beat {
    /// When, on the same clock as the event.
    pub ms: Millis,
    /// Where he looks from now on.
    pub facing: Facing,
    /// How long the step takes, of which this is the halfway point. `None` for a turn.
    pub step_time: Option<Millis>,
}

impl Event {
    /// The turns and steps of a `Moved` event. Other events have none.
    pub fn beats(&self) -> impl Iterator<Item = Beat> + '_ {
        let legs = match &self.kind {
            EventKind::Moved { legs } => legs.as_slice(),
            _ => &[],
        };
        let each = legs.iter().flat_map(|leg| (0..leg.steps.max(1)).map(move |step| (leg, step)));
        each.scan(self.ms, |ms, (leg, step)| {
            *ms += if step == 0 { leg.delay } else { leg.step_time };
            let step_time = (leg.steps > 0).then_some(leg.step_time);
            Some(Beat { ms: *ms, facing: leg.facing, step_time })
        })
    }
}

/// A round as one side perceived it, in order of time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Story {
    /// Those of a kind that this version does not know are left out.
    pub events: Vec<Event>,
}

// Ids are random and do not pack, so they are listed once, and events give a position from 1.
impl Part for Story {
    fn to_bytes(&self) -> Vec<u8> {
        let mut cast: Vec<SoldierId> = Vec::with_capacity(16);
        for id in self.events.iter().filter_map(|event| event.soldier) {
            if let Err(place) = cast.binary_search(&id) {
                cast.insert(place, id);
            }
        }
        let role = |id: SoldierId| cast.partition_point(|other| *other <= id) as u32;
        let entries: Vec<_> = self
            .events
            .iter()
            .map(|event| ((event.ms, event.soldier.map_or(0, role)), &event.kind))
            .collect();
        let mut out = Vec::with_capacity(USUAL_BYTES);
        write_part(&mut out, &cast);
        write_mixed(&mut out, &entries);
        out
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader(bytes);
        let cast: Vec<SoldierId> = reader.part()?;
        let entries =
            read_mixed::<(Millis, u32), EventKind>(&mut reader, MAX_SERVER_MESSAGE, Unknown::Skip)?;
        let events = entries.into_iter().map(|((ms, role), kind)| {
            let soldier = match role.checked_sub(1) {
                Some(index) => Some(*cast.get(index as usize).ok_or(DecodeError::Malformed)?),
                None => None,
            };
            Ok(Event { ms, soldier, kind })
        });
        let mut story = Self { events: Vec::with_capacity(events.len()) };
        for event in events {
            story.events.push(event?);
        }
        Ok(story)
    }
}

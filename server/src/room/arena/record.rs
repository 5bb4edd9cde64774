//! What an arena keeps for its result: how it came about, and what each seat has done.

use serde::{Deserialize, Serialize};
use wego_protocol::ladder::Fate;
use wego_protocol::lobby::{Departure, Report, SquadReport};
use wego_protocol::{Ending, Outcome, Seat, SoldierId, Team};
use wego_sim::{Fact, Happening, Setup};

use crate::room::core::RoomCore;
use crate::room::player::Player;
use crate::store::shared::history::{Details, SeatResult};

/// Endings that say nothing of who is better.
const CALLED_OFF: [Ending; 3] = [Ending::ABORTED, Ending::ABANDONED, Ending::CANCELLED];

/// How a match came about.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    /// The backend's, if that arranged it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) key: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) rated: bool,
    /// By seat: each squad's name, or the text of a built one.
    pub(crate) squads: Vec<String>,
}

/// By seat: kills and damage. Only what is done to other teams counts.
pub(super) type Tallies = Vec<(u32, u32)>;

pub(super) struct Record {
    origin: Origin,
    /// Sorted.
    soldiers: Box<[(SoldierId, Seat, Team)]>,
    tallies: Tallies,
}

impl Record {
    pub(super) fn new(origin: Origin, setup: &Setup, mut tallies: Tallies) -> Self {
        let mut soldiers: Box<[_]> =
            setup.soldiers.iter().map(|it| (it.id, it.seat, it.team)).collect();
        soldiers.sort_unstable();
        let seats = soldiers.iter().map(|(_, seat, _)| seat.0 as usize + 1).max().unwrap_or(0);
        tallies.resize(seats, (0, 0));
        Self { origin, soldiers, tallies }
    }

    pub(super) fn origin(&self) -> &Origin {
        &self.origin
    }

    pub(super) fn tallies(&self) -> &Tallies {
        &self.tallies
    }

    pub(super) fn count(&mut self, facts: &[Fact]) {
        let find = |id: SoldierId| {
            self.soldiers.binary_search_by_key(&id, |(id, ..)| *id).ok().map(|it| self.soldiers[it])
        };
        // Several cartridges can hit a man in the millisecond in which he dies.
        let mut killed = Vec::new();
        for fact in facts {
            if let Happening::Struck { by, damage: damage @ 1.., health, .. } = fact.what
                && let Some(((victim, _, his), (_, seat, team))) =
                    fact.soldier.and_then(find).zip(find(by))
                && !killed.contains(&victim)
            {
                killed.extend((health == 0).then_some(victim));
                if his != team {
                    let (kills, dealt) = &mut self.tallies[seat.0 as usize];
                    (*kills, *dealt) =
                        (*kills + u32::from(health == 0), dealt.saturating_add(damage.into()));
                }
            }
        }
    }

    pub(super) fn details(&self, outcome: Outcome, report: &Report, room: &RoomCore) -> Details {
        let seat = |player: &Player| {
            let (info, index) = (player.info(), player.seat().0 as usize);
            let squad = report.squads.iter().find(|squad| squad.seat == info.seat);
            let soldiers = squad.map_or(&[][..], |squad| &squad.soldiers);
            let (kills, damage) = self.tallies.get(index).copied().unwrap_or_default();
            SeatResult {
                seat: info.seat,
                team: info.team,
                account: (!info.computer).then(|| player.account().to_string()),
                name: info.name.clone(),
                squad: self.origin.squads.get(index).cloned().unwrap_or_default(),
                fate: if info.computer { Fate::COMPUTER } else { fate(info.team, squad, outcome) },
                soldiers: soldiers.len() as u32,
                survivors: soldiers.iter().filter(|(_, health)| *health > 0).count() as u32,
                kills,
                damage,
                rating: None,
            }
        };
        let seats: Vec<SeatResult> = room.players.all().map(seat).collect();
        let was_fought_out =
            seats.iter().any(|it| [Fate::DREW, Fate::WIPED_OUT].contains(&it.fate));
        let was_decided =
            outcome.winner.is_some() || was_fought_out && !CALLED_OFF.contains(&outcome.ending);
        Details {
            map: room.battle.map().name().to_owned(),
            rounds: report.rounds,
            key: self.origin.key.clone(),
            rated: self.origin.rated && was_decided && outcome.ending != Ending::NO_SHOW,
            seats,
        }
    }
}

/// A person's. After an abort there is no report of his squad.
fn fate(team: Team, squad: Option<&SquadReport>, outcome: Outcome) -> Fate {
    let has_fallen = squad.is_some_and(|it| it.soldiers.iter().all(|(_, health)| *health == 0));
    match squad.and_then(|squad| squad.departure) {
        Some(Departure::RESIGNED | Departure::LEFT) => Fate::RESIGNED,
        Some(Departure::NO_SHOW) => Fate::NEVER_CAME,
        Some(_) => Fate::FORFEITED,
        None if outcome.winner == Some(team) => Fate::WON,
        None if has_fallen => Fate::WIPED_OUT,
        None if CALLED_OFF.contains(&outcome.ending) => Fate::UNDECIDED,
        None if outcome.winner.is_some() => Fate::LOST,
        None => Fate::DREW,
    }
}

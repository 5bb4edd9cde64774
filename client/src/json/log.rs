//! A film in a player's words: who hit whom, where and for how much.

use std::collections::{BTreeMap, BTreeSet};

use wego_protocol::{Facing, Impact};
use wego_sim::Rules;

use super::id::Id;
use super::shapes::{Film, FilmEvent, Happened, LineKind, LogLine, Presence, Side, Soldier};
use super::{actions, gear};

/// How soldiers are called.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Voice {
    /// "your Lead", "enemy Scout"
    Commander,
    /// "you", "Bob"
    Traveller,
    /// "Ann's Lead"
    Onlooker,
}

/// What is told once, when it last happens in a film, so that no line is ahead of its moment.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Repeated<'a> {
    Miss { by: Option<Id>, soldier: Id },
    Skip { soldier: Id, why: &'a str },
    Deed { soldier: Id, deed: &'a str },
}

struct Teller<'a> {
    rules: &'a Rules,
    cast: BTreeMap<Id, &'a Soldier>,
    voice: Voice,
    /// With more than two players, a side does not say whose soldier he is.
    names_players: bool,
}

pub(super) fn lines(rules: &Rules, film: &Film, round: Option<u32>, voice: Voice) -> Vec<LogLine> {
    let teller = Teller::new(rules, &film.cast, voice);
    // How often each happens, and where last.
    let mut repeats: BTreeMap<Repeated<'_>, (usize, usize)> = BTreeMap::new();
    for (index, event) in film.events.iter().enumerate() {
        if let Some(repeat) = repeated(event).map(|it| repeats.entry(it).or_default()) {
            *repeat = (repeat.0 + 1, index);
        }
    }
    let mut struck: BTreeSet<Id> = BTreeSet::new();
    let in_sight = film.cast.iter().filter(|his| his.presence == Presence::InSight);
    let mut sighted: BTreeSet<Id> = in_sight.map(|his| his.id).collect();
    let tell = |(index, event): (usize, &FilmEvent)| {
        if let Happened::Scored { team, points } = event.what {
            let (soldier, side, text) = teller.tell_of_points(team, points)?;
            return Some(LogLine {
                round,
                ms: event.ms,
                kind: LineKind::Note,
                soldier,
                side,
                text,
            });
        }
        let (soldier, what) = (event.soldier?, &event.what);
        struck.extend(matches!(what, Happened::Struck { .. }).then_some(soldier));
        let (times, last) = repeated(event).map_or((1, index), |it| repeats[&it]);
        let is_no_news = matches!(what, Happened::Sighted { .. })
            && !(round.is_some() && sighted.insert(soldier));
        if last != index || is_no_news {
            return None;
        }
        let side = teller.cast.get(&soldier)?.side;
        let (kind, text) = match *what == Happened::Died && !struck.contains(&soldier) {
            // The soldiers of a player who has resigned fall unhurt.
            true => {
                (LineKind::Note, format!("{} left the fight", teller.name(Some(soldier), true)))
            }
            false
                if matches!(what, Happened::Healed { .. })
                    && actions::is_treatment(&film.events, event) =>
            {
                (LineKind::Note, format!("{} got first aid", teller.name(Some(soldier), true)))
            }
            false => teller.tell(soldier, what, times)?,
        };
        Some(LogLine { round, ms: event.ms, kind, soldier, side, text: text + "." })
    };
    film.events.iter().enumerate().filter_map(tell).collect()
}

fn repeated(event: &FilmEvent) -> Option<Repeated<'_>> {
    let soldier = event.soldier?;
    match &event.what {
        Happened::Struck { by, impact: Impact::Miss, .. } => {
            Some(Repeated::Miss { by: *by, soldier })
        }
        Happened::Skipped { text, .. } => Some(Repeated::Skip { soldier, why: text }),
        Happened::Did { deed, .. } => Some(Repeated::Deed { soldier, deed }),
        _ => None,
    }
}

fn compass(facing: Facing) -> &'static str {
    ["east", "south-east", "south", "south-west", "west", "north-west", "north", "north-east"]
        [facing as usize]
}

/// For a thing whose name starts with a vowel.
fn counted(times: usize, thing: &str) -> String {
    if times == 1 { format!("an {thing}") } else { format!("{times} {thing}s") }
}

/// A reason's own text, unless there are plainer words for it.
fn why<'a>(reason: &str, text: &'a str) -> &'a str {
    match reason {
        "target_unseen" => "the target was out of sight",
        "pinned" => "hit from overwatch",
        "hurt" => "wounded",
        _ => text,
    }
}

impl<'a> Teller<'a> {
    fn new(rules: &'a Rules, cast: &'a [Soldier], voice: Voice) -> Self {
        let seats: BTreeSet<Id> = cast.iter().map(|his| his.seat).collect();
        let cast = cast.iter().map(|his| (his.id, his)).collect();
        Self { rules, names_players: seats.len() > 2, cast, voice }
    }

    /// `opens` says whether it starts the sentence. A name keeps its own letter case.
    fn name(&self, id: Option<Id>, opens: bool) -> String {
        let cased = |first: &'static str, later: &'static str| if opens { first } else { later };
        let Some(Soldier { name, player, side, .. }) = id.and_then(|id| self.cast.get(&id)) else {
            return cased("Someone unseen", "someone unseen").to_owned();
        };
        let side = match (self.voice, side, player) {
            (_, Side::Npc, _) => return format!("{} {name}", cased("The", "the")),
            (Voice::Traveller, Side::Own, _) => return cased("You", "you").to_owned(),
            (Voice::Onlooker, _, Some(player)) => return format!("{player}'s {name}"),
            (Voice::Traveller | Voice::Onlooker, ..) => return name.clone(),
            (_, Side::Own, _) => return format!("{} {name}", cased("Your", "your")),
            (_, Side::Ally, _) => cased("Allied", "allied"),
            _ => cased("Enemy", "enemy"),
        };
        match player.as_ref().filter(|_| self.names_players) {
            Some(player) => format!("{side} {name} ({player})"),
            None => format!("{side} {name}"),
        }
    }

    fn tell(&self, soldier: Id, what: &Happened, times: usize) -> Option<(LineKind, String)> {
        use LineKind::{Death, Note, Skipped};
        let (kind, deed) = match what {
            Happened::Struck { .. } => return self.tell_of_a_roll(soldier, what, times),
            Happened::Died => (Death, "died".to_owned()),
            Happened::Sighted { .. } => (Note, "came into sight".to_owned()),
            Happened::Left => (Note, "left".to_owned()),
            Happened::Healed { .. } => (Note, "used medicine".to_owned()),
            Happened::Threw { item } => {
                let item = gear::title(self.rules, self.rules.kind(item.as_ref()?)?);
                (Note, format!("threw one {}", item.to_lowercase()))
            }
            Happened::Marked { red: true } => (Note, "turned RED".to_owned()),
            Happened::Marked { red: false } => (Note, "ceased to be RED".to_owned()),
            Happened::Did { deed: "looted", .. } => {
                (Note, format!("took {}", counted(times, "item")))
            }
            Happened::Did { deed: deed @ ("opened_door" | "closed_door"), .. } => {
                let verb = deed.trim_end_matches("_door");
                (
                    Note,
                    if times == 1 {
                        format!("{verb} a door")
                    } else {
                        format!("{verb} {times} doors")
                    },
                )
            }
            Happened::Did { deed: "engaged", .. } => (Note, "stopped to fight".to_owned()),
            Happened::Did { deed: "dropped", .. } => {
                (Note, format!("dropped {}", counted(times, "item")))
            }
            Happened::Skipped { reason, text, .. } => {
                (Skipped, format!("gave up {}: {}", counted(times, "order"), why(reason, text)))
            }
            Happened::StoodDown { reason, text } => {
                (Skipped, format!("will not carry on next round: {}", why(reason, text)))
            }
            _ => return None,
        };
        Some((kind, format!("{} {deed}", self.name(Some(soldier), true))))
    }

    /// A line is about a soldier, so it takes one of that team, or else any.
    fn tell_of_points(&self, team: Id, points: u32) -> Option<(Id, Side, String)> {
        let member = self.cast.values().find(|his| his.team == team);
        let (side, player) =
            member.map_or((Side::Enemy, None), |his| (his.side, his.player.as_ref()));
        let who = match (self.voice, side, player) {
            (Voice::Onlooker, _, Some(player)) => format!("{player}'s side"),
            (_, Side::Own | Side::Ally, _) => "Your side".to_owned(),
            _ => "The enemy".to_owned(),
        };
        let text = format!("{who} scored {points} point{}.", if points == 1 { "" } else { "s" });
        Some((member.or(self.cast.values().next())?.id, side, text))
    }

    fn tell_of_a_roll(
        &self,
        soldier: Id,
        roll: &Happened,
        times: usize,
    ) -> Option<(LineKind, String)> {
        let Happened::Struck { by: attacker, direction, impact, zone, damage, .. } = *roll else {
            return None;
        };
        let mut by = self.name(attacker, true);
        if let Some(direction) = direction {
            by += &format!(" to the {}", compass(direction));
        }
        let him = match self.name(Some(soldier), false) {
            name if Some(soldier) != attacker => name,
            _ if by == "You" => "yourself".to_owned(),
            _ => "himself".to_owned(),
        };
        let wound = || match zone {
            Some(zone) => format!("in the {zone:?} for {damage}").to_lowercase(),
            None => format!("for {damage}"),
        };
        Some(match impact {
            Impact::Miss if times == 1 => (LineKind::Miss, format!("{by} missed {him}")),
            Impact::Miss => (LineKind::Miss, format!("{by} missed {him} {times} times")),
            Impact::Dodge => {
                let (he, by) = (self.name(Some(soldier), true), self.name(attacker, false));
                (LineKind::Miss, format!("{he} dodged a shot from {by}"))
            }
            Impact::Critical => {
                (LineKind::Critical, format!("{by} hit {him} {}, a critical hit", wound()))
            }
            Impact::Hit => (LineKind::Hit, format!("{by} hit {him} {}", wound())),
        })
    }
}

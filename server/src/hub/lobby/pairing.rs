//! Who in a queue plays whom. Live queues and those by mail both go by it.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use wego_content::game::Mode;
use wego_protocol::Team;

use super::party::Party;

/// How many on either side of a ticket's rating are tried, beyond those that a battle needs.
const SPARE_NEIGHBOURS: usize = 16;

/// One player, or friends who stay on one team.
#[derive(Clone)]
pub(crate) struct Ticket {
    pub(crate) members: Vec<Seeker>,
    /// On the clock that `pair` is given.
    pub(crate) since_ms: u64,
}

#[derive(Clone)]
pub(crate) struct Seeker {
    pub(crate) account: Arc<str>,
    /// As he asked for it.
    pub(crate) squad: String,
    /// The side that he would rather be on.
    pub(crate) team: Option<Team>,
    /// In a mode that is not rated, all have the same.
    pub(crate) rating: i32,
}

pub(crate) struct Pairing {
    /// Their places in the queue.
    pub(crate) tickets: Vec<usize>,
    pub(crate) party: Party,
    /// Between the best team and the worst, by their mean ratings.
    pub(crate) rating_gap: u32,
}

impl Ticket {
    fn total(&self) -> i64 {
        self.members.iter().map(|member| i64::from(member.rating)).sum()
    }

    fn rating(&self) -> i64 {
        self.total() / self.members.len().max(1) as i64
    }

    fn shares_a_player_with(&self, other: &Self) -> bool {
        self.members.iter().any(|own| other.members.iter().any(|it| it.account == own.account))
    }
}

/// `tickets` are oldest first. Each in turn takes the nearest ratings within its window, which widens
/// as it waits. `speed` is what test mode divides timers by.
pub(crate) fn pair(mode: &Arc<Mode>, tickets: &[&Ticket], now_ms: u64, speed: u32) -> Vec<Pairing> {
    let seats = Party::new(mode.clone(), false).free_seats_by_team();
    let (wanted, terms) = (seats.iter().sum::<usize>(), &mode.terms);
    let mut waiting: BTreeSet<(i64, usize)> =
        tickets.iter().map(|it| it.rating()).zip(0..).collect();
    let mut pairings = Vec::new();
    for (first, ticket) in tickets.iter().enumerate() {
        let rating = ticket.rating();
        if !waiting.contains(&(rating, first)) {
            continue;
        }
        let waited_ms = now_ms.saturating_sub(ticket.since_ms) * u64::from(speed);
        let window = u64::from(terms.rating_window) * (u64::from(terms.widen_ms) + waited_ms)
            / u64::from(terms.widen_ms);
        let is_another = |(_, index): &&(i64, usize)| !tickets[*index].shares_a_player_with(ticket);
        let reach = wanted + SPARE_NEIGHBOURS;
        let above = waiting.range((rating, 0)..).filter(is_another).take(reach);
        let below = waiting.range(..(rating, 0)).rev().filter(is_another).take(reach);
        let mut near: Vec<_> =
            above.chain(below).map(|(its, index)| (its.abs_diff(rating), *index)).collect();
        near.retain(|(distance, _)| *distance <= window);
        near.sort_unstable();

        let (mut chosen, mut size) = (vec![first], ticket.members.len());
        for (_, index) in near {
            let fits = size + tickets[index].members.len() <= wanted
                && chosen.iter().all(|other| !tickets[*other].shares_a_player_with(tickets[index]))
                && teams_for(&[&chosen[..], &[index]].concat(), tickets, &seats).is_some();
            if fits {
                chosen.push(index);
                size += tickets[index].members.len();
            }
        }
        let is_filled = mode.fill_after_ms.is_some_and(|ms| waited_ms >= ms.into());
        chosen.sort_unstable();
        if let Some(teams) =
            teams_for(&chosen, tickets, &seats).filter(|_| size == wanted || is_filled)
        {
            for index in &chosen {
                waiting.remove(&(tickets[*index].rating(), *index));
            }
            pairings.push(seat(mode, chosen, teams, tickets));
        }
    }
    pairings
}

/// The largest and strongest go first, each to the side that it wants or else to the weakest. Returns
/// each ticket with its team, or `None` if they do not fit.
fn teams_for(chosen: &[usize], tickets: &[&Ticket], seats: &[usize]) -> Option<Vec<(usize, Team)>> {
    let mut order = chosen.to_vec();
    order.sort_by_key(|index| {
        (Reverse((tickets[*index].members.len(), tickets[*index].total())), *index)
    });
    let (mut free, mut strength) = (seats.to_vec(), vec![0; seats.len()]);
    let place = |index: usize| {
        let ticket = tickets[index];
        let wish = ticket.members.iter().find_map(|member| member.team);
        let open = (0..seats.len()).filter(|side| free[*side] >= ticket.members.len());
        let team_of = |side: usize| Team(side as u32 + 1);
        let side = open.min_by_key(|side| {
            (Some(team_of(*side)) != wish, strength[*side], Reverse(free[*side]))
        })?;
        free[side] -= ticket.members.len();
        strength[side] += ticket.total();
        Some((index, team_of(side)))
    };
    order.into_iter().map(place).collect()
}

fn seat(
    mode: &Arc<Mode>,
    chosen: Vec<usize>,
    teams: Vec<(usize, Team)>,
    tickets: &[&Ticket],
) -> Pairing {
    let mut party = Party::new(mode.clone(), false);
    let mut ratings = vec![Vec::new(); mode.sides.len()];
    for (index, team) in teams {
        let members = &tickets[index].members;
        for Seeker { account, squad, team: wish, rating } in members {
            // Where nothing is to be balanced, his squad can decide his side.
            let is_placed = mode.terms.rated || members.len() > 1;
            party.seat(account, squad, if is_placed { Some(team) } else { *wish });
            ratings[team.0 as usize - 1].push(i64::from(*rating));
        }
    }
    let means = ratings
        .iter()
        .filter(|it| !it.is_empty())
        .map(|it| it.iter().sum::<i64>() / it.len() as i64);
    let rating_gap =
        means.clone().max().zip(means.min()).map_or(0, |(best, worst)| best - worst) as u32;
    Pairing { tickets: chosen, party, rating_gap }
}

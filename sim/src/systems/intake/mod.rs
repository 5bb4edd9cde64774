//! Turns plans into agendas. Checking sees only what the side knows, so a refusal scouts nothing.

mod draft;

pub(crate) use draft::Draft;

use wego_protocol::limits::MAX_SQUAD;
use wego_protocol::{
    Landmarks, Millis, Plan, Reason, Refusal, Seat, SoldierId, Standing, Team, View,
};

use crate::field::{Field, roll_call, side_index};
use crate::{Fact, Happening, Rules, Terrain};

/// All that checking a plan may look at.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) terrain: &'a Terrain,
    pub(crate) landmarks: &'a Landmarks,
    pub(crate) view: &'a View,
    pub(crate) team: Team,
}

/// A plan that has passed [`Battle::check`](crate::Battle::check), with its routes laid.
#[derive(Clone, Debug)]
pub struct CheckedPlan {
    pub(crate) round: u32,
    pub(crate) drafts: Vec<Draft>,
}

pub(crate) fn check(
    known: Known<'_>,
    seat: Seat,
    plan: &Plan,
    nodes: &mut u32,
) -> Result<Vec<Draft>, Refusal> {
    if plan.queues.len() > MAX_SQUAD {
        return Err(Reason::TOO_LARGE.into());
    }
    let mut drafts: Vec<Draft> = Vec::new();
    for queue in &plan.queues {
        let refuse = |order, reason| Refusal { reason, soldier: Some(queue.soldier), order };
        if drafts.iter().any(|draft| draft.soldier == queue.soldier) {
            return Err(refuse(None, Reason::MALFORMED));
        }
        let mut draft = Draft::new(known, seat, queue.soldier).map_err(|why| refuse(None, why))?;
        for (index, order) in queue.orders.iter().enumerate() {
            draft.push(known, order, nodes).map_err(|why| refuse(Some(index as u8), why))?;
        }
        drafts.push(draft);
    }
    Ok(drafts)
}

/// Gives each soldier his new orders, or else his standing ones.
pub(crate) fn run(field: &mut Field, drafts: impl Iterator<Item = Draft>, resigned: &[Seat]) {
    let Field { rules, map, world, sides, facts, clock, .. } = field;
    *clock = None;
    let mut drafts: Vec<Draft> = drafts.filter(|draft| draft.orders > 0).collect();
    let mut nodes_by_seat = std::collections::BTreeMap::new();
    for actor in roll_call(world) {
        let (id, seat, team) = (actor.who.id, actor.who.seat, actor.who.team);
        if resigned.contains(&seat) {
            actor.vitals.health = 0;
        }
        let Ok(side) = side_index(sides, team).map(|index| &sides[index]) else { continue };
        let standing = std::mem::take(actor.standing);
        let draft = match drafts.iter().position(|draft| draft.soldier == id) {
            _ if actor.vitals.health == 0 => continue,
            Some(index) => Ok(drafts.swap_remove(index)),
            None if standing == Standing::default() => continue,
            None => {
                let known = side.known(rules, map);
                let nodes = nodes_by_seat.entry(seat).or_insert(rules.movement.search_nodes);
                Draft::carried_over(known, seat, id, standing, nodes)
            }
        };
        match draft {
            Ok(draft) => (*actor.agenda, *actor.standing) = (draft.agenda, draft.standing),
            Err(reason) => facts.push(stood_down(id, reason)),
        }
    }
}

fn stood_down(soldier: SoldierId, reason: Reason) -> Fact {
    Fact { ms: Millis(0), soldier: Some(soldier), what: Happening::StoodDown { reason } }
}

//! Turns plans into agendas. Checking sees only what the side knows, so a refusal scouts nothing.

mod draft;

pub(crate) use draft::Draft;

use std::collections::BTreeMap;

use wego_protocol::limits::MAX_SQUAD;
use wego_protocol::{Millis, Plan, Reason, Refusal, Seat, Standing};

use crate::Happening;
use crate::field::Field;
use crate::knowledge::Known;

/// A plan that has passed [`Battle::check`](crate::Battle::check), with its routes laid.
#[derive(Clone, Debug)]
pub struct CheckedPlan {
    round: u32,
    drafts: Vec<Draft>,
}

pub(crate) fn check(
    known: Known<'_>,
    round: u32,
    seat: Seat,
    plan: &Plan,
    nodes: &mut u32,
) -> Result<CheckedPlan, Refusal> {
    if plan.queues.len() > MAX_SQUAD {
        return Err(Reason::TOO_LARGE.into());
    }
    let mut drafts: Vec<Draft> = Vec::new();
    for queue in &plan.queues {
        let refuse = |order, reason| Refusal { reason, soldier: Some(queue.soldier), order };
        if drafts.iter().any(|draft| draft.soldier() == queue.soldier) {
            return Err(refuse(None, Reason::MALFORMED));
        }
        let mut draft = Draft::new(known, seat, queue.soldier).map_err(|why| refuse(None, why))?;
        for (index, order) in queue.orders.iter().enumerate() {
            draft.push(known, order, nodes).map_err(|why| refuse(Some(index as u8), why))?;
        }
        drafts.push(draft);
    }
    Ok(CheckedPlan { round, drafts })
}

/// The queues of those plans that were checked for this round.
pub(crate) fn drafts_for(round: u32, plans: Vec<CheckedPlan>) -> impl Iterator<Item = Draft> {
    plans.into_iter().filter(move |plan| plan.round == round).flat_map(|plan| plan.drafts)
}

/// Starts a round: gives each soldier his new orders, or else his standing ones.
pub(crate) fn run(
    field: &mut Field,
    drafts: impl Iterator<Item = Draft>,
    resigned: &[Seat],
    is_conceded: bool,
) {
    let Field { setting, soldiers, scenery, sides, clock, log, .. } = field;
    clock.rewind();
    log.set_time(Millis(0));
    if is_conceded {
        // A battle that is won by resignation must not be lost to a grenade.
        scenery.take_hazards(|hazard| !hazard.smoke);
    }
    let mut drafts: Vec<Draft> = drafts.filter(|draft| draft.orders() > 0).collect();
    let mut nodes_by_seat = BTreeMap::new();
    for actor in soldiers.by_id() {
        let (id, seat) = (actor.who.id, actor.who.seat);
        if resigned.contains(&seat) {
            actor.vitals.health = 0;
        }
        let Some(side) = sides.of(actor.who.team) else { continue };
        let standing = std::mem::take(actor.standing);
        let draft = match drafts.iter().position(|draft| draft.soldier() == id) {
            _ if actor.vitals.health == 0 => continue,
            Some(index) => Ok(drafts.swap_remove(index)),
            None if standing == Standing::default() => continue,
            None => {
                let known = side.known(&setting.rules, &setting.map);
                let nodes = nodes_by_seat.entry(seat).or_insert(known.rules.movement.search_nodes);
                Draft::carried_over(known, seat, id, standing, nodes)
            }
        };
        match draft {
            Ok(draft) => (*actor.agenda, *actor.standing) = draft.into_orders(),
            Err(reason) => actor.record(Happening::StoodDown { reason }, log),
        }
    }
}

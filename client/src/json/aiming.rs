//! What a shot or a throw from the cursor would do, as JSON.

use wego_protocol::{Cell, FireMode, ItemId, Order, Reason, SoldierId};
use wego_sim::Planner;

use super::describe::index_of;
use super::orders::pose_at_cursor;
use super::red;
use super::routes::cells_around;
use super::shapes::{Chance, Chances, Throw};

/// The widest blast that is listed.
const MAX_BLAST_RADIUS: u16 = 64;

/// In percent: for each enemy in sight, and `with_cells` for each cell that he can aim at.
pub(super) fn chances(
    planner: &Planner,
    soldier: SoldierId,
    mode: FireMode,
    (in_the_world, with_cells): (bool, bool),
) -> Result<Chances, Reason> {
    let (knowledge, from) = (planner.knowledge(), pose_at_cursor(planner, soldier)?.cell);
    let at_enemy = |target: SoldierId| {
        let (chance, shot) = (planner.chance(soldier, target, mode), Order::Shoot { target, mode });
        Chance {
            soldier: target.into(),
            percent: chance.ok().map(|chance| chance.percent),
            text: chance.err().map(|why| why.to_string()),
            turns_red: in_the_world && !red::endangered(knowledge, &shot).is_empty(),
        }
    };
    let range = knowledge.rules().sight.range.max(knowledge.abilities(soldier).sight);
    let near = cells_around(knowledge.terrain(), from, range as u16);
    let at_cell = |cell: Cell| {
        Some([cell.x, cell.y, planner.chance_at(soldier, cell, mode).ok()?.percent.into()])
    };
    Ok(Chances {
        enemies: knowledge.enemies().map(|seen| at_enemy(seen.id)).collect(),
        cells: if with_cells { near.filter_map(at_cell).collect() } else { Vec::new() },
    })
}

/// The cells that a grenade can be thrown to, and its blast if it lands on `target`.
pub(super) fn throw(
    planner: &Planner,
    (soldier, item): (SoldierId, ItemId),
    target: Option<Cell>,
    in_the_world: bool,
) -> Result<Throw, Reason> {
    let (knowledge, from) = (planner.knowledge(), pose_at_cursor(planner, soldier)?.cell);
    let throw = red::throwing(knowledge, item, from).ok_or(Reason::ITEM_GONE)?;
    let (terrain, range) = (knowledge.terrain(), throw.range() as u16);
    let reached = cells_around(terrain, from, range).filter(|cell| throw.reaches(*cell).is_ok());
    let refusal = target.and_then(|cell| throw.reaches(cell).err());
    let centre = target.filter(|_| refusal.is_none());
    let blast = centre.into_iter().flat_map(|centre| {
        let free =
            cells_around(terrain, centre, MAX_BLAST_RADIUS).filter(|at| terrain.is_free(*at));
        free.filter_map(move |cell| Some([index_of(terrain, cell), throw.damage(centre, cell)?]))
    });
    let endangers = |cell| !red::endangered(knowledge, &Order::Throw { item, cell }).is_empty();
    Ok(Throw {
        from,
        cells: reached.map(|cell| index_of(terrain, cell)).collect(),
        blast: blast.collect(),
        text: refusal.map(|why| why.to_string()),
        turns_red: in_the_world && centre.is_some_and(endangers),
    })
}

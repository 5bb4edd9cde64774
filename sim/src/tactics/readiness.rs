//! Keeping a soldier fit to fight: medicine, a weapon that fires, and a watch.

use wego_protocol::{FireMode, Order, SeenSoldier};

use super::queue::OrderQueue;
use crate::soldiers::items_in_view;
use crate::{Spec, Weapon};

/// Uses medicine when badly hurt, and gets a weapon that fires.
pub(super) fn tend(queue: &mut OrderQueue<'_>, health: u16) {
    let rules = queue.knowledge().rules();
    if health <= queue.abilities().health / 2
        && let Some(item) = queue.on_belt(|spec| matches!(spec, Spec::Medicine(_)))
    {
        queue.give(Order::Medicate { item });
    }
    let is_melee = queue.weapon().is_some_and(Weapon::is_melee);
    let kit = queue.kit();
    let worn_out = kit.in_hand().is_none_or(|item| item.durability == 0);
    let dry =
        kit.in_hand().is_some_and(|item| item.cartridges == 0) && kit.can_reload(rules).is_err();
    if (worn_out || dry && !is_melee) && kit.can_switch().is_ok() {
        queue.give(Order::Switch);
    }
}

/// Treats a comrade next to him who is badly hurt, and has no medicine of his own.
pub(super) fn give_first_aid(queue: &mut OrderQueue<'_>) -> Option<()> {
    let (knowledge, here) = (queue.knowledge(), queue.pose().cell);
    knowledge.rules().soldier.first_aid.then_some(())?;
    let is_medicine = |spec: &Spec| matches!(spec, Spec::Medicine(_));
    let (item, view) = (queue.on_belt(is_medicine)?, knowledge.view());
    let needs_it = |seen: &&SeenSoldier| {
        view.comrade(seen.id).is_some()
            && seen.health <= knowledge.abilities(seen.id).health / 2
            && knowledge.terrain().touch(here, seen.pose.cell)
            && !items_in_view(view, seen.id)
                .any(|(_, item)| knowledge.rules().spec(item.kind).is_some_and(is_medicine))
    };
    let target = knowledge.in_sight().find(needs_it)?.id;
    queue.give_if_it_fits(Order::Treat { item, target }).then_some(())
}

/// Reloads a magazine that is half empty.
pub(super) fn top_up(queue: &mut OrderQueue<'_>) {
    let (rules, kit) = (queue.knowledge().rules(), queue.kit());
    let low = kit.in_hand().is_some_and(|item| {
        rules.weapon(item.kind).is_some_and(|weapon| item.cartridges <= weapon.magazine / 2)
    });
    if low {
        reload(queue);
    }
}

pub(super) fn reload(queue: &mut OrderQueue<'_>) -> bool {
    let rules = queue.knowledge().rules();
    queue.kit().can_reload(rules).is_ok() && queue.give_if_it_fits(Order::Reload)
}

pub(super) fn watch(queue: &mut OrderQueue<'_>) {
    let rules = queue.knowledge().rules();
    if queue.kit().can_fire(rules, FireMode::Snap).is_ok() {
        queue.give(Order::Watch { standing: false });
    }
}

/// Has him fire at what he meets on his way, if the rules allow that.
pub(super) fn engage(queue: &mut OrderQueue<'_>) {
    let rules = queue.knowledge().rules();
    if rules.movement.engage && queue.kit().can_fire(rules, FireMode::Single).is_ok() {
        queue.give(Order::Engage { mode: FireMode::Single });
    }
}

//! Soldiers as hecs entities.

mod activity;
mod actor;
mod agenda;
mod components;
mod kit;
mod record;
mod route;

pub(crate) use activity::{Activity, Held, NextStep, Step, Vigil};
pub(crate) use actor::Actor;
pub(crate) use agenda::{Agenda, Work};
pub(crate) use components::{Identity, Rank, Red, Vitals};
pub(crate) use kit::{Kit, Loadout, items_in_view};
pub(crate) use record::is_default;
pub use record::{Recruit, Soldier};
pub(crate) use route::Route;

use hecs::{Entity, Query, QueryBorrow, QueryMut, World};

use crate::{Abilities, Rules};

/// Every soldier of a battle, living or dead.
///
/// hecs yields them in an order of its own. Where the order matters, use [`by_id`](Self::by_id).
#[derive(Default)]
pub(crate) struct Soldiers(World);

impl Soldiers {
    pub(crate) fn spawn(&mut self, rules: &Rules, soldier: Soldier, phantom: bool) {
        let Soldier { id, team, seat, pose, health, stats, aggressive, .. } = soldier;
        let abilities = Abilities::new(rules, stats, soldier.class.as_ref());
        let (name, class) = (soldier.name.into(), soldier.class.map(Box::new));
        let who = Identity { id, team, seat, name, class, phantom, aggressive };
        let vitals = Vitals { health, alive: health > 0, leaving: false, truce: soldier.truce };
        let loadout = Loadout::new(soldier.items, soldier.hand);
        let (weapons, armor, belt, inventory) = loadout.into_components();
        self.0.spawn((
            who,
            pose,
            vitals,
            abilities,
            Red(soldier.red),
            weapons,
            armor,
            belt,
            inventory,
            soldier.standing,
            Rank::default(),
            Agenda::default(),
            Activity::Idle,
        ));
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len() as usize
    }

    pub(crate) fn by_id(&mut self) -> Vec<Actor<'_>> {
        let mut actors: Vec<Actor<'_>> = self.0.query_mut::<Actor<'_>>().into_iter().collect();
        actors.sort_unstable_by_key(|actor| actor.who.id);
        actors
    }

    pub(crate) fn query<Q: Query>(&self) -> QueryBorrow<'_, Q> {
        self.0.query()
    }

    pub(crate) fn query_mut<Q: Query>(&mut self) -> QueryMut<'_, Q> {
        self.0.query_mut()
    }

    /// Takes out those who have died or left, and returns them sorted by id.
    pub(crate) fn remove_departed(&mut self) -> Vec<Soldier> {
        let all = self.0.query_mut::<(Entity, Actor<'_>)>().into_iter();
        let (entities, mut departed): (Vec<_>, Vec<_>) = all
            .filter(|(_, actor)| !actor.vitals.alive)
            .map(|(entity, actor)| (entity, actor.to_soldier()))
            .unzip();
        for entity in entities {
            self.0.despawn(entity).unwrap_or_default();
        }
        departed.sort_unstable_by_key(|soldier| soldier.id);
        departed
    }
}

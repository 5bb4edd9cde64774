//! The players' characters in a location: how they come in, and where those who leave go.

use std::collections::BTreeMap;
use std::sync::Arc;

use wego_content::game::World;
use wego_protocol::{ItemKind, PileId, PlayerInfo, Pose, Reason, SoldierId, Team};
use wego_sim::{Changes, Soldier};

use super::context::{Context, seat_of};
use super::items::Items;
use super::truce::{Truce, still_running};
use super::{Arrival, Way, deaths};
use crate::room::RoomSettings;
use crate::room::player::{Occupant, Player};
use crate::store::{Deaths, Holder, HolderKind, StoredReport};

#[derive(Default)]
pub(super) struct Characters(BTreeMap<SoldierId, Character>);

#[derive(Default)]
pub(super) struct Character {
    /// The date at which a RED mark from an earlier battle ends.
    red_until: Option<u64>,
    /// He has logged out or been recalled, and goes as soon as there is no battle.
    leaving: bool,
    /// He must give his place to another, and is told this.
    displaced: Option<Reason>,
    truce: Truce,
    /// How he came, in case the field has no cell for him.
    came_by: Option<Way>,
    deaths: Deaths,
}

impl Character {
    /// With his stored timers as they stand at this date.
    pub(super) fn of(stored: &Holder, date: u64, settings: &RoomSettings, world: &World) -> Self {
        let red_until = still_running(stored.until, date, settings.scaled(world.red_ms));
        let deaths = deaths::up_to_date(&stored.deaths, date, settings.scaled(world.corpse_ms));
        Self {
            red_until,
            truce: Truce::of(stored, date, settings, world),
            deaths,
            ..Self::default()
        }
    }

    fn is_going(&self) -> bool {
        self.leaving || self.displaced.is_some()
    }
}

/// The circumstances in which a character goes off the field.
pub(super) struct Departure {
    pub(super) in_battle: bool,
    /// Whether he never got on it.
    pub(super) found_no_cell: bool,
    /// The date until which he stays RED, if he is so now and takes an exit.
    pub(super) red_until: u64,
    /// If he has died.
    pub(super) report: Option<StoredReport>,
}

impl Characters {
    /// Returns his player, who is a team of his own.
    pub(super) fn add(
        &mut self,
        id: SoldierId,
        (account, name): (Arc<str>, String),
        occupant: Occupant,
        character: Character,
    ) -> Player {
        let leaving = !matches!(occupant, Occupant::Connected(_));
        self.0.insert(id, Character { leaving, ..character });
        let info = PlayerInfo { seat: seat_of(id), team: Team(id.0), name, computer: false };
        Player::new(info, account, occupant)
    }

    /// Makes the soldier and the player of someone who comes in.
    pub(super) fn admit(
        &mut self,
        id: SoldierId,
        Arrival { account, name, peer, character, way }: Arrival,
        date: u64,
        settings: &RoomSettings,
        items: &mut Items,
        context: &Context,
    ) -> (Soldier, Player) {
        let mut character = character.unwrap_or_else(Holder::newcomer);
        // He is new, or his own location is no longer in the world.
        if character.location != context.config.name {
            character.pose.cell = context.config.hospital.1;
        }
        let mut soldier = items.load_soldier(id, &name, &character, context);
        let timers = Character::of(&character, date, settings, &context.world);
        (soldier.red, soldier.truce) = (timers.red_until.is_some(), timers.truce.until().is_some());
        if character.newcomer {
            items.give(&mut soldier, &context.world.start_items, context);
        }
        if context.map.landmarks().city {
            heal_and_equip(&mut soldier, items, context);
        }
        let occupant = peer.map_or(Occupant::Absent, Occupant::Connected);
        let character = Character { came_by: Some(way), ..timers };
        (soldier, self.add(id, (account, name), occupant, character))
    }

    pub(super) fn set_leaving(&mut self, id: SoldierId, leaving: bool) {
        self.0.entry(id).and_modify(|character| character.leaving = leaving);
    }

    pub(super) fn displace(&mut self, id: SoldierId, why: Reason) {
        self.0.entry(id).and_modify(|character| character.displaced = Some(why));
    }

    pub(super) fn deaths(&self, id: SoldierId) -> Option<&Deaths> {
        self.0.get(&id).map(|character| &character.deaths)
    }

    /// Drops the report of his death. Says whether there was one.
    pub(super) fn note_death_seen(&mut self, id: SoldierId) -> bool {
        self.0.get_mut(&id).and_then(|character| character.deaths.report.take()).is_some()
    }

    /// Says whether it was his.
    pub(super) fn forget_corpse(&mut self, id: SoldierId, pile: PileId) -> bool {
        let corpses = self.0.get_mut(&id).map(|character| &mut character.deaths.corpses);
        corpses.is_some_and(|all| all.extract_if(.., |corpse| corpse.pile == pile).count() > 0)
    }

    /// A battle keeps everyone in it, and by its end the place may be needed no more.
    pub(super) fn call_off_displacements(&mut self) {
        self.0.values_mut().for_each(|character| character.displaced = None);
    }

    /// Those who leave as soon as there is no battle, and they have finished what they must.
    pub(super) fn going(&self) -> impl Iterator<Item = SoldierId> {
        self.0.iter().filter(|(_, character)| character.is_going()).map(|(id, _)| *id)
    }

    pub(super) fn is_under_truce(&self, id: SoldierId) -> bool {
        self.0.get(&id).is_some_and(|character| character.truce.until().is_some())
    }

    /// See [`Truce::charge`].
    pub(super) fn charge(&mut self, id: SoldierId, planning_ms: u64, dragged: bool, date: u64) {
        self.0.entry(id).and_modify(|character| character.truce.charge(planning_ms, dragged, date));
    }

    pub(super) fn keep_red_until(&mut self, id: SoldierId, date: u64) {
        self.0.entry(id).and_modify(|character| character.red_until = Some(date));
    }

    /// RED ends with the battle.
    pub(super) fn end_red_marks(&mut self) {
        self.0.values_mut().for_each(|character| character.red_until = None);
    }

    /// For a round that took this long.
    pub(super) fn hold_truces(&mut self, round_ms: u64, date: u64) {
        self.0.values_mut().for_each(|character| character.truce.hold(round_ms, date));
    }

    /// The date at which a RED mark or a truce next ends.
    pub(super) fn next_due_date(&self) -> Option<u64> {
        self.0.values().flat_map(|his| [his.red_until, his.truce.until()]).flatten().min()
    }

    /// While travelling: adds those whose RED mark or truce ends by this date.
    pub(super) fn add_due_changes(&mut self, date: u64, changes: &mut Changes) {
        for (id, character) in &mut self.0 {
            changes.truces_ended.extend(character.truce.end_if_due(date).then_some(*id));
            changes.pardoned.extend(character.red_until.take_if(|end| *end <= date).map(|_| *id));
        }
    }

    /// Takes a character out, and says where he goes next and what he is told.
    pub(super) fn remove(
        &mut self,
        soldier: &Soldier,
        player: &Player,
        departure: Departure,
        items: &mut Items,
        context: &Context,
    ) -> (Arrival, Option<Reason>) {
        let mut character = self.stored(soldier, items, context);
        character.until = character.until.filter(|_| soldier.red);
        if let Some(report) = departure.report {
            deaths::add(&mut character.deaths, report);
        }
        items.forget_holder(soldier.id.0);
        let gone = self.0.remove(&soldier.id).unwrap_or_default();
        if departure.found_no_cell {
            let arrival = leaver(player, Some(character), gone.came_by.unwrap_or(Way::Login));
            return (arrival.turned_away(), Some(Reason::LOCATION_FULL));
        }
        let (here, cell) = (&context.config.name, soldier.pose.cell);
        // A traveller who logs out on an exit has not taken it.
        let exit =
            context.map.landmarks().exit(cell).filter(|_| departure.in_battle || !gone.is_going());
        let way = match exit {
            _ if soldier.health == 0 => {
                let (city, hospital) = context.config.hospital.clone();
                (character.location, character.pose) =
                    (city, Pose { cell: hospital, ..Pose::default() });
                (character.health, character.until) = (context.world.rules.soldier.health, None);
                Way::Forced
            }
            Some(to) => {
                let next = context.world.location(to);
                (character.location, character.pose.cell) =
                    (next.name.clone(), next.entrance(here));
                if soldier.red && (departure.in_battle || character.until.is_none()) {
                    character.until = Some(departure.red_until);
                }
                Way::Exit(here.clone(), cell)
            }
            None if player.peer().is_some() && gone.displaced.is_none() => Way::Forced,
            None => Way::Login,
        };
        let told = gone.displaced.filter(|_| way == Way::Login);
        (leaver(player, Some(character), way), told)
    }

    pub(super) fn stored(&self, soldier: &Soldier, items: &Items, context: &Context) -> Holder {
        let stored = items.stored_soldier(soldier, HolderKind::Character, context);
        let Some(character) = self.0.get(&soldier.id) else { return stored };
        let (until, deaths) = (character.red_until, character.deaths.clone());
        character.truce.write_to(Holder { until, deaths, ..stored })
    }
}

/// A player as he is given back to the hub, which knows his session.
pub(super) fn leaver(player: &Player, character: Option<Holder>, way: Way) -> Arrival {
    let (account, name) = (player.account().clone(), player.info().name.clone());
    Arrival { account, name, peer: None, character, way }
}

/// A city heals, repairs, and gives a weapon and ammunition to whoever has none. They are bound,
/// or he could leave them on his corpse for a friend, and get more without end.
fn heal_and_equip(soldier: &mut Soldier, items: &mut Items, context: &Context) {
    let rules = &context.rules;
    soldier.health = rules.soldier.health;
    for (_, item) in &mut soldier.items {
        item.durability = rules.new_item(item.id, item.kind).durability;
    }
    let weapons = |soldier: &Soldier| {
        soldier.items.iter().filter_map(|(_, item)| rules.weapon(item.kind)).collect::<Vec<_>>()
    };
    if weapons(soldier).is_empty() {
        items.give_bound(soldier, context.world.basic_weapon, context);
    }
    let calibres: Vec<ItemKind> =
        weapons(soldier).iter().filter_map(|weapon| rules.kind(&weapon.ammunition)).collect();
    let has_none = !soldier.items.iter().any(|(_, item)| calibres.contains(&item.kind));
    if let Some(calibre) = calibres.first().filter(|_| has_none) {
        items.give_bound(soldier, *calibre, context);
    }
}

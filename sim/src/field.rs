//! The parts that the systems work on. A battle has the true field; a forecast makes its own.

use std::sync::Arc;

use crate::clock::Clock;
use crate::log::Log;
use crate::objectives::Contest;
use crate::objects::Objects;
use crate::scenery::Scenery;
use crate::sides::Sides;
use crate::soldiers::Soldiers;
use crate::systems::timeline::LastLook;
use crate::{Alterations, Deployment, Locale, Map, Rules, Soldier};

/// Each part keeps its state to itself, and is changed through its own methods.
pub(crate) struct Field {
    pub(crate) setting: Setting,
    pub(crate) soldiers: Soldiers,
    pub(crate) objects: Objects,
    pub(crate) scenery: Scenery,
    /// `None` in a battle with no objectives.
    pub(crate) contest: Option<Box<Contest>>,
    /// Empty once soldiers have been deployed.
    pub(crate) deployment: Deployment,
    pub(crate) sides: Sides,
    pub(crate) clock: Clock,
    pub(crate) log: Log,
    pub(crate) last_look: LastLook,
}

/// What never changes during a battle.
#[derive(Clone)]
pub(crate) struct Setting {
    pub(crate) rules: Arc<Rules>,
    pub(crate) map: Arc<Map>,
    /// `None` in an arena.
    pub(crate) locale: Option<Locale>,
}

impl Setting {
    pub(crate) fn is_location(&self) -> bool {
        self.locale.is_some()
    }

    pub(crate) fn is_travelling(&self) -> bool {
        self.locale.is_some_and(|locale| locale.travelling)
    }
}

impl Field {
    pub(crate) fn new(setting: Setting, alterations: &Alterations) -> Self {
        let (soldiers, objects, sides, clock, log, last_look) = Default::default();
        let scenery = Scenery::new(&setting.rules, &setting.map, alterations);
        let (contest, deployment) = Default::default();
        Self {
            setting,
            soldiers,
            objects,
            scenery,
            contest,
            deployment,
            sides,
            clock,
            log,
            last_look,
        }
    }

    /// Adds a soldier, and a side for him if he is his team's first.
    pub(crate) fn spawn(&mut self, soldier: &Soldier, phantom: bool) {
        self.sides.add(soldier.team, &self.setting.map);
        self.soldiers.spawn(&self.setting.rules, soldier.clone(), phantom);
    }
}

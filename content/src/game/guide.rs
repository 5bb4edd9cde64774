//! Modes and squads, described for the people who choose among them.

use std::collections::BTreeMap;

use wego_protocol::ServerMessage;
use wego_protocol::limits::{MAX_CHAT_CHARS, MAX_NAME_CHARS, is_plain_text};
use wego_protocol::lobby::{
    ClassGuide, Guide, ModeGuide, SideGuide, SidesGuide, SoldierGuide, SquadGuide, Ware,
};
use wego_protocol::{Edition, ItemKind, Seat, ServerExtras, Stats, Team};
use wego_sim::{Abilities, Battle, Budget, Grid, Rules, Seed, Spec};

use super::classes::SoldierClass;
use super::{Draw, Mode, Side, Squad};
use crate::{Document, Problem, Problems};

/// It is sent at each login.
const MAX_GUIDE_BYTES: usize = 256 << 10;

/// A host's words for a mode or a squad. Either may be empty.
#[derive(Clone, Default)]
pub(super) struct Blurb {
    pub(super) title: String,
    description: String,
}

impl Blurb {
    /// `key` is that of the table which holds them.
    pub(super) fn check(
        (title, description): (Option<String>, Option<String>),
        (document, key): (&Document, &str),
        problems: &mut Problems,
    ) -> Self {
        let mut checked = |text: Option<String>, field: &str, most: usize| {
            let text = text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
            if !text.is_empty() && !is_plain_text(&text, most) {
                let why = format!("a {field} is at most {most} plain characters");
                problems.add(document.problem(&format!("{key}.{field}"), why));
            }
            text
        };
        Self {
            title: checked(title, "title", MAX_NAME_CHARS),
            description: checked(description, "description", MAX_CHAT_CHARS),
        }
    }
}

/// One that is too large to send describes nothing, and the host is warned.
pub(super) fn guide<'a>(
    modes: impl Iterator<Item = &'a Mode> + Clone,
    has_world: bool,
    problems: &mut Problems,
) -> (Guide, Vec<SidesGuide>) {
    let sides: Vec<_> =
        modes.clone().filter(|mode| mode.edition > Edition::FIRST).map(of_sides).collect();
    let mut squads = BTreeMap::new();
    for mode in modes.clone() {
        for (name, squad) in mode.info.squads.iter().zip(&mode.squads) {
            squads.entry(name).or_insert_with(|| of_squad(name, squad, &mode.rules));
        }
    }
    let (modes, squads) = (modes.map(of_mode).collect(), squads.into_values().collect());
    let guide = Guide { modes, squads, has_world };
    if size_of(&guide, &sides) <= MAX_GUIDE_BYTES {
        return (guide, sides);
    }
    let why = format!(
        "describing every mode and squad takes over {} KB, so players see only their names",
        MAX_GUIDE_BYTES >> 10
    );
    problems.warn(&Problem::new("modes.toml", None, why));
    (Guide { modes: Vec::new(), squads: Vec::new(), has_world }, Vec::new())
}

fn size_of(guide: &Guide, sides: &[SidesGuide]) -> usize {
    let mut extras = ServerExtras::default();
    (extras.guide, extras.sides) = (Some(guide.clone()), sides.to_vec());
    ServerMessage::Welcome { account: String::new(), modes: Vec::new() }.encode_with(&extras).len()
}

fn of_mode(mode: &Mode) -> ModeGuide {
    let (Blurb { title, description }, rules) = (mode.blurb.clone(), &mode.rules);
    ModeGuide {
        name: mode.info.name.clone(),
        title,
        description,
        hexes: rules.grid == Grid::Hex,
        round_ms: rules.timeline.round_ms.0,
        points: (rules.timeline.budget == Budget::Points).then_some(rules.points.round),
        maps: mode.maps.iter().map(|arena| arena.map.name().to_owned()).collect(),
    }
}

fn of_sides(mode: &Mode) -> SidesGuide {
    let (rules, goals) = (&mode.rules, public_goals(mode));
    let side = |(team, side): (Team, &Side)| SideGuide {
        title: side.title.clone(),
        players: side.players,
        computers: side.computers,
        strength: side.strength,
        squads: side.squads.clone(),
        budget: side.budget,
        max_soldiers: side.max_soldiers,
        objectives: goals
            .iter()
            .filter(|(its, _)| *its == team)
            .map(|(_, text)| text.clone())
            .collect(),
    };
    let ware = |(name, cost): (&String, &u32)| {
        let kind = rules.kind(name)?;
        let table = rules.spec(kind)?.table().to_owned();
        Some(Ware { name: name.clone(), title: rules.title(kind)?, table, cost: *cost })
    };
    SidesGuide {
        mode: mode.info.name.clone(),
        deployment: mode.deployment,
        sides: (1..).map(Team).zip(&mode.sides).map(side).collect(),
        classes: mode
            .shop
            .classes
            .iter()
            .map(|(name, class)| of_class(name, class, rules))
            .collect(),
        shop: mode.shop.prices.iter().filter_map(ware).collect(),
    }
}

/// The sentences of the objectives that are no secret, as a battle of the mode starts with them.
fn public_goals(mode: &Mode) -> Vec<(Team, String)> {
    let goals = || {
        let is_whole = !mode.maps.is_empty()
            && mode.squads.len() == mode.info.squads.len()
            && mode.sides.iter().all(|side| !side.squads.is_empty());
        is_whole.then_some(())?;
        let squads: Vec<_> =
            (0..mode.seats() as u32).map(|seat| mode.computer_squad(Seat(seat))).collect();
        let mut setup =
            Draw::new(mode, |_| 0).setup(mode, Seed::from(0), squads.iter().map(|it| &**it));
        setup.objectives.retain(|objective| !objective.secret);
        Some(Battle::new(&setup).ok()?.copy_of_view(Team(1))?.goals)
    };
    goals().into_iter().flatten().map(|goal| (goal.team, goal.text)).collect()
}

fn of_class(name: &str, it: &SoldierClass, rules: &Rules) -> ClassGuide {
    let Abilities { stats, health, sight, pace, .. } =
        Abilities::new(rules, it.stats, Some(&it.class));
    let shown =
        it.items.iter().filter(|kind| !matches!(rules.spec(**kind), Some(Spec::Ammunition(_))));
    ClassGuide {
        name: name.to_owned(),
        title: it.class.name.clone(),
        description: it.blurb.description.clone(),
        cost: it.cost.unwrap_or(0),
        health,
        sight: sight as u16,
        pace,
        stats,
        items: shown.filter_map(|kind| rules.title(*kind)).collect(),
    }
}

fn of_squad(name: &str, squad: &Squad, rules: &Rules) -> SquadGuide {
    let Blurb { title, description } = squad.blurb.clone();
    let soldiers = squad.members.iter().map(|member| of_soldier(member, rules)).collect();
    SquadGuide { name: name.to_owned(), title, description, soldiers }
}

fn of_soldier(
    (name, stats, items): &(String, Stats, Vec<ItemKind>),
    rules: &Rules,
) -> SoldierGuide {
    let (mut weapons, mut gear) = (Vec::new(), Vec::<(String, u16)>::new());
    for kind in items {
        let title = rules.title(*kind).unwrap_or_default();
        match (rules.spec(*kind), gear.iter_mut().find(|(known, _)| *known == title)) {
            (Some(Spec::Weapon(_)), _) => weapons.push(title),
            (Some(Spec::Ammunition(_)), _) => {}
            (_, Some((_, count))) => *count += 1,
            (_, None) => gear.push((title, 1)),
        }
    }
    SoldierGuide { name: name.clone(), stats: *stats, weapons, gear }
}

#[cfg(test)]
mod tests {
    use crate::ConfigFiles;
    use crate::game::Game;

    fn load(squads: &str) -> Result<Game, String> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("squads.toml"), squads).unwrap();
        let names = squads.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']'));
        let names: Vec<&str> = names.collect();
        let mode = format!("ruleset = 'timeline', teams = 2, maps = ['yard'], squads = {names:?}");
        std::fs::write(
            folder.path().join("modes.toml"),
            format!("default = 'a'\nmodes.a = {{ {mode} }}"),
        )
        .unwrap();
        Game::load(&ConfigFiles::new(Some(folder.path())), Vec::new()).map_err(|it| it.to_string())
    }

    const SOLDIERS: &str = "soldiers = [{ name = 'Solo', items = [] }]";

    #[test]
    fn a_description_may_span_lines_and_one_that_is_too_long_is_a_mistake() {
        let game =
            load(&format!("[one]\ndescription = '''\nAll\n  alone.'''\n{SOLDIERS}")).unwrap();
        assert_eq!(game.guide.squads[0].description, "All alone.");
        let mistake =
            load(&format!("[one]\ntitle = '{}'\n{SOLDIERS}", "a".repeat(33))).err().unwrap();
        assert!(mistake.contains("squads.toml:2: one.title: a title is at most 32"), "{mistake}");
    }

    #[test]
    fn a_guide_that_is_too_large_to_send_is_left_out_with_a_warning() {
        let squad =
            |number| format!("[s{number}]\ndescription = '{}'\n{SOLDIERS}\n", "木".repeat(280));
        let game = load(&(0..330).map(squad).collect::<String>()).unwrap();
        assert!(game.guide.squads.is_empty());
        assert!(game.warnings.iter().any(|it| it.message.contains("see only their names")));
    }
}

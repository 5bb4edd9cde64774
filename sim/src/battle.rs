//! A battle, round by round, or a location while its players travel.

use std::sync::Arc;

use wego_protocol::{
    ItemId, Millis, Order, Outcome, Plan, Reason, Refusal, Scoreboard, Seat, SeenSoldier,
    SoldierId, Team, View,
};

use crate::dice::Dice;
use crate::field::Field;
use crate::knowledge::Known;
use crate::objectives::Contest;
use crate::packed::{PackableField, Squad};
use crate::sides::Side;
use crate::soldiers::Actor;
use crate::systems::ending::Quiet;
use crate::systems::{culling, ending, intake, shuffle, timeline};
use crate::{
    Changes, CheckedPlan, Container, Dispatch, Knowledge, Map, Round, Rules, Setup, SetupError,
    Snapshot, Soldier, Tactics, Terrain, location, opening, progress, snapshot,
};

/// The true state of a battle, or of a location while its players travel.
///
/// The [crate's example](crate) plays a round.
pub struct Battle {
    field: PackableField,
    /// Those of the setup that an arena began from, sorted.
    first_items: Box<[ItemId]>,
    /// Those of the last round that was played.
    dice: Dice,
    round: u32,
    resigned: Vec<Seat>,
    quiet: Quiet,
    outcome: Option<Outcome>,
    /// How many commands have arrived while travelling.
    commands: u64,
}

impl Battle {
    /// Checks a setup and starts from it. Each side has had a first look around.
    pub fn new(setup: &Setup) -> Result<Self, SetupError> {
        setup.check()?;
        let contest = Contest::new(setup, 0)?;
        contest.iter().try_for_each(|contest| contest.check(setup))?;
        Ok(Self::start(setup, setup, contest))
    }

    /// Goes on from a snapshot of the battle that began from this setup. It plays nothing again,
    /// so a change to the simulation cannot undo a result.
    ///
    /// # Panics
    /// If the setup's objectives cannot be made. [`can_restore`](Self::can_restore) tells.
    pub fn restore(began_from: &Setup, snapshot: Snapshot) -> Self {
        let (round, quiet, resigned, outcome) =
            (snapshot.round, snapshot.quiet, snapshot.resigned.clone(), snapshot.outcome);
        let setup = snapshot.into_setup(began_from);
        let contest = Contest::new(&setup, round.saturating_sub(1))
            .expect("its kinds of objective are known");
        Self { round, quiet, resigned, outcome, ..Self::start(began_from, &setup, contest) }
    }

    /// Whether a stored setup's objectives can be made from its `kinds`.
    pub fn can_restore(began_from: &Setup) -> Result<(), SetupError> {
        Contest::new(began_from, 0).map(drop)
    }

    fn start(began_from: &Setup, setup: &Setup, contest: Option<Box<Contest>>) -> Self {
        let dice = Dice { seed: setup.seed, round: 0 };
        Self {
            field: PackableField::new(opening::field(setup, dice, contest)),
            first_items: if setup.locale.is_none() {
                progress::item_ids(began_from)
            } else {
                Box::default()
            },
            dice,
            round: setup.deployment.is_empty().into(),
            resigned: Vec::new(),
            quiet: Quiet::at_the_start(setup.locale.is_some()),
            outcome: None,
            commands: 0,
        }
    }

    /// Checks a plan for the next round against what its side knows, and lays its routes.
    ///
    /// Searching takes from `nodes`. A server starts it at the rules' `movement.search_nodes`.
    pub fn check(&self, seat: Seat, plan: &Plan, nodes: &mut u32) -> Result<CheckedPlan, Refusal> {
        let team = self.team(seat).ok_or(Reason::NOT_SEATED)?;
        let check = |known: Known<'_>| intake::check(known, self.round, seat, plan, nodes);
        self.field.with_known(team, check).ok_or(Reason::NOT_SEATED)?
    }

    /// Plays the next round. The order of the plans does not matter; give one per seat at most.
    pub fn resolve(&mut self, plans: Vec<CheckedPlan>) -> Round {
        self.resolve_with(plans, |field, dice| timeline::advance(field, dice, Millis(u32::MAX)))
    }

    /// The five systems, in order. `run_timeline` is an argument so that a test can play the same
    /// round one millisecond at a time.
    pub(crate) fn resolve_with(
        &mut self,
        plans: Vec<CheckedPlan>,
        run_timeline: impl FnOnce(&mut Field, Option<Dice>),
    ) -> Round {
        let is_conceded = self.is_conceded();
        let (field, number) = (self.field.get_mut(), self.round);
        let before = culling::appearances(&mut field.soldiers, &field.sides);
        self.dice.round = number;

        intake::run(field, intake::drafts_for(number, plans), &self.resigned, is_conceded);
        shuffle::run(&mut field.soldiers, self.dice);
        run_timeline(field, Some(self.dice));
        timeline::close_round(field, self.dice, is_conceded);
        let dispatches = culling::run(field, before);
        let outcome = ending::run(field, number, &mut self.quiet);

        (self.round, self.outcome) = (number + 1, self.outcome.or(outcome));
        self.wrap_up(number, dispatches)
    }

    /// Makes the changes, and tells each side what it sees of them. While travelling it also plays
    /// up to `until`, or to the millisecond that starts a battle. In battle, call it between rounds.
    pub fn pass(&mut self, until: Millis, changes: &Changes) -> Round {
        let field = self.field.get_mut();
        let turned_away = location::admit(field, &changes.arrivals);
        let before = culling::appearances(&mut field.soldiers, &field.sides);
        location::make_changes(field, changes);
        // At least a millisecond passes, so that everybody looks.
        let until = field.clock.played().map_or(Millis(0), |clock| until.max(clock + Millis(1)));
        timeline::advance(field, Some(self.dice), until);
        let dispatches = culling::run(field, before);
        let mut passed = self.wrap_up(self.round, dispatches);
        passed.departed.extend(turned_away);
        passed
    }

    fn wrap_up(&mut self, number: u32, dispatches: Vec<Dispatch>) -> Round {
        let departed = location::remove_departed(self.field.get_mut());
        Round::new(number, &mut self.field.get_mut().log, dispatches, departed, self.outcome)
    }

    /// While travelling: gives a player's soldier new orders. He finishes his step, and calls off
    /// anything else. Of two who want the same thing at once, the one commanded first gets it.
    pub fn command(
        &mut self,
        seat: Seat,
        soldier: SoldierId,
        orders: &[Order],
        nodes: &mut u32,
    ) -> Result<(), Refusal> {
        let team = self.team(seat).ok_or(Reason::NOT_SEATED)?;
        location::command(self.field.get_mut(), (team, seat), soldier, orders, nodes)?;
        self.commands += 1;
        shuffle::place(&mut self.field.get_mut().soldiers, soldier, self.commands);
        Ok(())
    }

    /// The player's soldiers fall at the start of the next round.
    pub fn resign(&mut self, seat: Seat) {
        if !self.resigned.contains(&seat) {
            self.resigned.push(seat);
        }
    }

    /// Whether a player has a living soldier and has not resigned.
    pub fn is_fighting(&self, seat: Seat) -> bool {
        let is_his = |squad: Squad| (squad.seat == seat && squad.is_alive).then_some(());
        !self.resigned.contains(&seat) && self.field.find_in_squads(is_his).is_some()
    }

    /// Whether resignations have left at most one team, so that the next round ends the battle.
    pub fn is_conceded(&self) -> bool {
        let fighting_team = |other_than: Option<Team>| {
            self.field.find_in_squads(|Squad { seat, team, is_alive }| {
                let fights = is_alive && !self.resigned.contains(&seat);
                (fights && Some(team) != other_than).then_some(team)
            })
        };
        !self.resigned.is_empty() && fighting_team(fighting_team(None)).is_none()
    }

    /// While travelling: whether something has started a battle.
    pub fn is_alarmed(&self) -> bool {
        self.field.get().clock.is_alarmed()
    }

    /// While travelling: whether anybody is doing something, so that passing time would change
    /// anything. A watch alone would not.
    pub fn is_busy(&mut self) -> bool {
        location::is_busy(&mut self.field.get_mut().soldiers) || self.next_hazard().is_some()
    }

    /// While travelling: those who are doing something, sorted by id, each with the next
    /// millisecond in which he is due. Until the earliest of these, passing time changes nothing.
    pub fn due_times(&mut self) -> Vec<(SoldierId, Millis)> {
        let now = self.clock();
        location::due_times(&mut self.field.get_mut().soldiers, now)
    }

    /// While travelling: when a fuse next burns down, or smoke clears.
    pub fn next_hazard(&self) -> Option<Millis> {
        self.field.get().scenery.next_due()
    }

    /// Another name for [`is_busy`](Self::is_busy).
    pub fn is_astir(&mut self) -> bool {
        self.is_busy()
    }

    /// The last millisecond that has been played.
    pub fn clock(&self) -> Millis {
        self.field.get().clock.played().unwrap_or_default()
    }

    /// The number of the next round to be played. It starts at 1, or at 0 for a deployment.
    pub fn round(&self) -> u32 {
        self.round
    }

    /// How it ended, once it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// The truth about each team's points, and once it is over, the objective that ended it.
    pub fn scoreboard(&mut self) -> Scoreboard {
        let Field { setting, soldiers, objects, scenery, contest: Some(contest), .. } =
            self.field.get_mut()
        else {
            return Scoreboard::default();
        };
        contest.scoreboard(
            &contest.goals((setting, scenery.terrain()), soldiers, objects),
            self.outcome,
        )
    }

    /// The true terrain as it is now, with its doors, breaches and smoke.
    pub fn terrain(&self) -> &Terrain {
        self.field.get().scenery.terrain()
    }

    /// The setup's rules, or while travelling [those for travel](Rules::for_travel).
    pub fn rules(&self) -> &Arc<Rules> {
        &self.field.setting().rules
    }

    /// The true map, with its hidden obstacles.
    pub fn map(&self) -> &Arc<Map> {
        &self.field.setting().map
    }

    /// A player's team, if he has a soldier here. In an arena a dead one counts.
    pub fn team(&self, seat: Seat) -> Option<Team> {
        self.field.find_in_squads(|squad| (squad.seat == seat).then_some(squad.team))
    }

    /// What a team has been told so far.
    ///
    /// Its list of obstacles is made for this call, and kept until the battle goes on. To go
    /// through many teams, use [`copy_of_view`](Self::copy_of_view) or [`seen_by`](Self::seen_by).
    pub fn view(&self, team: Team) -> Option<&View> {
        self.field.get().sides.of(team).map(Side::whole_view)
    }

    /// The same as [`view`](Self::view), but the battle keeps nothing of it.
    pub fn copy_of_view(&self, team: Team) -> Option<View> {
        self.field.get().sides.of(team).map(Side::copy_of_whole_view)
    }

    /// A soldier as a team's view has him.
    pub fn seen_by(&self, team: Team, soldier: SoldierId) -> Option<&SeenSoldier> {
        self.field.get().sides.of(team)?.view().soldier(soldier)
    }

    /// What a player's client knows at this point.
    pub fn knowledge(&self, seat: Seat) -> Option<Knowledge> {
        let side = self.field.get().sides.of(self.team(seat)?)?;
        Some(Knowledge::of(side, side.copy_of_whole_view(), seat, self.rules().clone(), self.map()))
    }

    /// Has `tactics` plan the next round from what a player knows, and checks the plan.
    pub fn plan_with(&self, seat: Seat, tactics: &mut Tactics) -> Option<(Plan, CheckedPlan)> {
        let side = self.field.get().sides.of(self.team(seat)?)?;
        // Tactics look at the terrain, so the view's list of obstacles need not be made.
        let known =
            Knowledge::of(side, side.view().clone(), seat, self.rules().clone(), self.map());
        let plan = tactics.plan(Arc::new(known));
        let checked = self.check(seat, &plan, &mut { self.rules().movement.search_nodes }).ok()?;
        Some((plan, checked))
    }

    /// The truth about every soldier, living or dead, sorted by id.
    pub fn soldiers(&mut self) -> Vec<Soldier> {
        self.field.get_mut().soldiers.by_id().iter().map(Actor::to_soldier).collect()
    }

    /// The truth about every container and corpse, sorted by id.
    pub fn containers(&self) -> &[Container] {
        self.field.get().objects.containers()
    }

    /// Its state, to be stored. Taken while travelling, it has each soldier in the cell where he
    /// counts, and doing nothing.
    pub fn snapshot(&mut self) -> Snapshot {
        self.snapshot_with(snapshot::are_few_found(&self.field.get().sides))
    }

    /// An arena's state, without all that its setup says. For a duel that is a few hundred bytes.
    /// [`Snapshot::from_progress`] reads them. A location has none, as its soldiers come and go.
    pub fn progress(&mut self) -> Option<Vec<u8>> {
        if self.field.setting().is_location() {
            return None;
        }
        progress::write(self.snapshot_with(false), &self.first_items)
    }

    /// Shrinks an arena while it waits for plans, a duel to 4 KB. Checking plans, and asking about
    /// seats and rules, leave it so. Any other call unpacks it, and gives what it always would.
    pub fn pack(&mut self) {
        self.field.pack();
    }

    #[cfg(test)]
    pub(crate) fn is_packed(&self) -> bool {
        self.field.is_packed()
    }

    fn snapshot_with(&mut self, listed_obstacles: bool) -> Snapshot {
        let Field { setting, scenery, contest, sides, clock, .. } = self.field.get();
        let elapsed = clock.played().filter(|_| setting.is_travelling()).unwrap_or_default();
        let (memories, discoveries) =
            snapshot::memories(sides, &setting.map, listed_obstacles, elapsed);
        let alterations = scenery.alterations(&setting.map, elapsed);
        let tallies = contest.as_ref().map(|contest| contest.tallies()).unwrap_or_default();
        Snapshot {
            soldiers: self.soldiers(),
            containers: self.containers().to_vec(),
            memories,
            discoveries,
            alterations,
            tallies,
            round: self.round,
            quiet: self.quiet,
            resigned: self.resigned.clone(),
            outcome: self.outcome,
        }
    }
}

//! One soldier's round: what his errand, his enemies and his commander's strength make him do.

use wego_protocol::{Area, Cell, Millis, Order, Posture, SeenSoldier, Strength};

use super::advance::{Haste, Wayfinder};
use super::expert::Expert;
use super::fetching::Fetch;
use super::fight::{self, MAX_SHOTS, MAX_TARGETS};
use super::mission::{Duty, Errand};
use super::queue::OrderQueue;
use super::{posts, readiness, throws};

/// What an easy commander's soldier loses before he fires, and how often he then does.
const HESITATION: Millis = Millis(1000);
const FEW_SHOTS: usize = 3;
/// A guard leaves his post for an enemy who is this near to what he guards.
const GUARD_REACH: u32 = 3;

/// What is the same for the whole squad in this round.
pub(super) struct Conduct<'a> {
    pub(super) strength: Strength,
    pub(super) enemies: &'a [SeenSoldier],
    pub(super) ways: Wayfinder<'a>,
    /// `None` below the hardest strength.
    pub(super) expert: Option<Expert<'a>>,
}

impl Conduct<'_> {
    /// With no errand he makes for `lead`. Says false if there is no way there.
    pub(super) fn plan(
        &mut self,
        queue: &mut OrderQueue<'_>,
        health: u16,
        errand: Option<Errand<'_>>,
        lead: Option<Cell>,
    ) -> bool {
        readiness::give_first_aid(queue);
        readiness::tend(queue, health);
        let (nearest, mut has_a_way) = (fight::nearest(queue, self.enemies, MAX_TARGETS), true);
        match errand {
            Some(Errand { goal, duty: Duty::Rush }) => self.rush(queue, goal, &nearest),
            Some(Errand { goal, duty: Duty::Fetch(fetch) }) => {
                self.fetch(queue, goal, fetch, &nearest)
            }
            _ if !nearest.is_empty() => self.fight(queue, &nearest, errand),
            Some(errand) => {
                readiness::top_up(queue);
                if !self.run_errand(queue, errand)
                    && let Some(lead) = lead
                {
                    has_a_way = self.approach(queue, lead, Haste::Careful);
                }
            }
            None => {
                if let Some(lead) = lead {
                    readiness::top_up(queue);
                    has_a_way = self.approach(queue, lead, Haste::Careful);
                }
            }
        }
        if let Some(expert) = &mut self.expert {
            expert.note_place(queue.pose().cell);
        }
        readiness::watch(queue);
        has_a_way
    }

    fn fight(
        &mut self,
        queue: &mut OrderQueue<'_>,
        nearest: &[SeenSoldier],
        errand: Option<Errand<'_>>,
    ) {
        let (here, enemy) = (queue.pose().cell, nearest[0].pose.cell);
        let grid = queue.knowledge().rules().grid;
        let zone = errand.and_then(|it| if let Duty::Guard(area) = it.duty { area } else { None });
        let bounds: Option<&Area> = zone.filter(|area| area.cells.contains(&here));
        if self.expert.as_mut().is_some_and(|expert| expert.fight(queue, errand)) {
            return;
        }
        let has_a_shot = match self.strength {
            Strength::Easy => fight::take_position(
                queue,
                nearest,
                Some(&Area { name: String::new(), cells: vec![here] }),
            ),
            Strength::Normal => fight::take_position(queue, nearest, bounds),
            Strength::Hard => false,
        };
        if !has_a_shot {
            readiness::top_up(queue);
            let is_a_menace =
                |area: &Area| area.cells.iter().any(|cell| grid.steps(*cell, enemy) <= GUARD_REACH);
            match errand {
                Some(errand @ Errand { duty: Duty::Hide | Duty::Guard(_), .. })
                    if !zone.is_some_and(is_a_menace) =>
                {
                    self.run_errand(queue, errand)
                }
                _ if queue.weapon().is_some_and(|weapon| weapon.is_melee()) => {
                    self.approach(queue, enemy, Haste::Eager)
                }
                _ => self.approach(queue, enemy, Haste::Careful),
            };
        }
        if self.strength != Strength::Easy {
            throws::throw_at(queue, enemy, self.enemies);
        }
        self.shoot(queue, nearest);
    }

    fn shoot(&self, queue: &mut OrderQueue<'_>, nearest: &[SeenSoldier]) {
        let is_easy = self.strength == Strength::Easy;
        if is_easy && !nearest.is_empty() {
            queue.give_if_it_fits(Order::Wait { time: HESITATION });
        }
        fight::shoot(queue, nearest, if is_easy { FEW_SHOTS } else { MAX_SHOTS });
    }

    /// Says whether there may be a way.
    fn run_errand(
        &mut self,
        queue: &mut OrderQueue<'_>,
        Errand { goal, duty }: Errand<'_>,
    ) -> bool {
        let has_a_way = queue.pose().cell == goal || self.approach(queue, goal, Haste::Eager);
        if queue.pose().cell == goal {
            posts::look_out(queue);
            if matches!(duty, Duty::Hide) {
                queue.take_posture(Posture::Crouch);
            }
        }
        has_a_way
    }

    /// Goes towards a cell, ready to fight, and through a wall if that is much shorter.
    fn approach(&mut self, queue: &mut OrderQueue<'_>, goal: Cell, haste: Haste) -> bool {
        let Some(way) = self.ways.way(queue, goal) else {
            return throws::breach(queue, goal, u32::MAX).is_some();
        };
        if throws::breach(queue, goal, way.len() as u32).is_none() {
            let is_easy = self.strength == Strength::Easy;
            if !is_easy && !way.is_empty() {
                readiness::engage(queue);
            }
            self.ways.follow(
                queue,
                way,
                if is_easy && haste == Haste::Careful { Haste::Dawdling } else { haste },
            );
        }
        true
    }

    fn rush(&mut self, queue: &mut OrderQueue<'_>, goal: Cell, nearest: &[SeenSoldier]) {
        throws::screen(queue, nearest);
        if !self.ways.advance(queue, goal, Haste::Headlong) {
            throws::breach(queue, goal, u32::MAX);
        }
        self.shoot(queue, nearest);
    }

    fn fetch(
        &mut self,
        queue: &mut OrderQueue<'_>,
        pile: Cell,
        fetch: Fetch,
        nearest: &[SeenSoldier],
    ) {
        if !fetch.is_in_reach(queue, queue.pose().cell) {
            throws::screen(queue, nearest);
            let way = self.ways.way(queue, pile);
            if way.is_none() {
                throws::breach(queue, pile, u32::MAX);
            }
            let mut way = way.unwrap_or_default();
            let is_a_place = |(cell, _): &(Cell, Millis)| {
                fetch.is_in_reach(queue, *cell) && !queue.claimed().contains(cell)
            };
            way.truncate(way.iter().position(is_a_place).map_or(way.len(), |place| place + 1));
            self.ways.follow(queue, way, Haste::Headlong);
        }
        if fetch.take(queue) {
            self.ways.advance(queue, fetch.then, Haste::Headlong);
        }
        self.shoot(queue, nearest);
    }
}

//! Matches by mail over weeks, through restarts, takeovers and outages. No plan, turn, notice or
//! rating may be lost or doubled.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use wego_content::replay::{Entry, PlayedRound, Replay};
use wego_protocol::BattleId;
use wego_protocol::net::{Entropy, Moment};

use super::Totals;
use super::checks::Checks;
use super::correspondents::Correspondent;
use super::database::Database;
use super::server::Server;
use crate::settings::Config;
use crate::store::shared::notices::{self, KeptNotice};
use crate::store::shared::{hex, mail, ratings};
use crate::tests::network::{Network, Weather};
use crate::tests::seeds::for_each_seed;
use crate::tests::stage::{TODAY, config, host_of_modes};

const MINUTE_MS: u64 = 60_000;
const HOUR_MS: u64 = 60 * MINUTE_MS;
const DAY_MS: u64 = 24 * HOUR_MS;
/// Servers look this seldom, so that weeks can be played. An outage under ten looks is not given back.
const LOOK_MS: u64 = 10 * MINUTE_MS;
/// While nobody is there. It is within the lease.
const QUIET_TICK_MS: u64 = 8 * MINUTE_MS;

struct Weeks<'a> {
    now: Moment,
    dice: Entropy,
    network: Network,
    database: &'a mut Database,
    config: &'a Arc<Config>,
    servers: Vec<Server>,
    people: Vec<Correspondent>,
    checks: Checks,
    /// As a backend has read them.
    notices: Vec<KeptNotice>,
    /// When no server ran for hours.
    outages: Vec<(Moment, Moment)>,
    /// Until when things go wrong, and when they next do.
    storm_ends: Moment,
    next_mishap: Moment,
    totals: &'a mut Totals,
}

#[test]
fn one_server_plays_by_mail_for_weeks() {
    simulate(1, 1, Database::on_sqlite());
}

#[test]
#[ignore = "takes a minute unless it is optimised"]
fn so_it_does_over_many_seeds() {
    simulate(8, 1, Database::on_sqlite());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn three_servers_play_by_mail_for_weeks() {
    simulate(1, 3, Database::on_postgres());
}

fn simulate(seeds: u64, servers: u8, mut database: Database) {
    let terms = "planning_ms = 86400000\nawait_absent = true\nmissed_turns = 2\nrated = true\nsquads = ['fireteam']";
    let (url, look) = (format!("database='{}'", database.url()), format!("mail.look_ms={LOOK_MS}"));
    let settings = [
        &*url,
        &look,
        "cluster.lease_ms=600000",
        "arena.round_cap=5",
        "retention.notices_days=100",
    ];
    let (config, mut totals) =
        (config(Some(host_of_modes(&[("mail", terms)]).path()), &settings), Totals::new());
    for_each_seed(seeds, |seed| {
        database.empty();
        let (now, mut dice) = (Moment(1000), Entropy::seeded(seed));
        let mut network = Network::new(dice.word());
        network.weather = Weather {
            loss: dice.below(3) * 25,
            delay_ms: 1 + dice.below(40),
            ..Weather::default()
        };
        let servers: Vec<_> =
            (1..=servers).map(|number| Server::new(number, dice.fork())).collect();
        let addresses: Vec<_> = servers.iter().map(Server::address).collect();
        let people = (1..=6)
            .map(|number| Correspondent::new(now, number, addresses.clone(), dice.fork()))
            .collect();
        let (checks, notices, outages) = Default::default();
        let (database, config, totals) = (&mut database, &config, &mut totals);
        let (storm_ends, next_mishap) = (now + 21 * DAY_MS, now + HOUR_MS);
        Weeks {
            now,
            dice,
            network,
            database,
            config,
            servers,
            people,
            checks,
            notices,
            outages,
            storm_ends,
            next_mishap,
            totals,
        }
        .play();
    });
    println!("{totals:#?}");
    assert!(totals.len() >= 10 && totals["plans"] > 100, "too little happened");
}

impl Weeks<'_> {
    fn play(mut self) {
        self.run_until(self.storm_ends);
        self.people.iter_mut().for_each(|person| person.wants_more = false);
        while self.database.store().with_sql(mail::count_all).unwrap() > 0 {
            assert!(self.now - self.storm_ends < 40 * DAY_MS, "a match never ends");
            self.run_until(self.now + DAY_MS);
        }
        self.read_notices();
        self.check_matches();
        self.check_ratings();
    }

    fn count(&mut self, what: &'static str) {
        *self.totals.entry(what).or_default() += 1;
    }

    fn run_until(&mut self, end: Moment) {
        let mut spins = 0;
        while self.now < end {
            let before = self.now;
            self.step(end);
            spins = if self.now == before { spins + 1 } else { 0 };
            assert!(spins < 1000, "something is due for ever");
        }
    }

    fn step(&mut self, limit: Moment) {
        let now = self.now;
        while let Some(flight) = self.network.arrived(now) {
            match self.servers.iter_mut().find(|it| Some(it.address().ip()) == flight.path.local) {
                Some(server) if flight.inbound => server.receive(flight),
                _ => self.people.iter_mut().for_each(|person| person.receive(now, &flight)),
            }
        }
        for server in self.servers.iter_mut().filter(|server| server.next_deadline() <= now) {
            server.tick_ms = QUIET_TICK_MS;
            server.step(now, self.config, self.database, &mut self.network, &mut self.checks);
        }
        for index in 0..self.people.len() {
            if self.people[index].next_deadline() <= now {
                let arrives = !self.people[index].is_here();
                self.people[index].step(now, &mut self.network);
                if arrives {
                    self.people.iter_mut().for_each(|other| other.come_along(now));
                }
                // Most mishaps would otherwise find nobody there.
                if arrives && self.dice.below(6) == 0 {
                    self.next_mishap = now + self.dice.below(1200);
                }
            }
        }
        if self.next_mishap <= now {
            self.next_mishap = now + self.dice.below(2 * DAY_MS);
            self.read_notices();
            if now < self.storm_ends {
                self.strike();
            }
        }
        let deadlines = self
            .servers
            .iter()
            .map(Server::next_deadline)
            .chain(self.people.iter().map(Correspondent::next_deadline));
        self.now = deadlines
            .fold(limit.min(self.network.next_arrival()).min(self.next_mishap), Moment::min)
            .max(now);
    }

    fn strike(&mut self) {
        let (now, index) = (self.now, self.dice.below(self.servers.len() as u64) as usize);
        let until = now + self.dice.below(25_000);
        if !self.servers.iter().all(Server::is_up) {
            return;
        }
        let what = match (self.dice.below(12), self.servers[index].faults()) {
            (0, _) => {
                let ends = now + 2 * HOUR_MS + self.dice.below(40 * HOUR_MS);
                self.servers.iter_mut().for_each(|server| server.kill(ends, 0));
                self.outages.push((now, ends));
                "outages of hours"
            }
            (1..4, Some(faults)) => {
                faults.store_fails = until;
                "failures of the store"
            }
            (4, Some(faults)) => {
                faults.store_hangs = until;
                "hangs"
            }
            (5, Some(faults)) => {
                faults.frozen = until;
                "freezes"
            }
            _ => {
                self.servers[index].kill(until, 0);
                "crashes"
            }
        };
        self.count(what);
    }

    fn read_notices(&mut self) {
        loop {
            let cursor = self.notices.last().map_or(0, |last| last.cursor);
            match self
                .database
                .store()
                .in_transaction(|sql| notices::page(sql, cursor, 20))
                .unwrap()
            {
                page if page.is_empty() => return,
                page => self.notices.extend(page),
            }
        }
    }

    fn check_matches(&mut self) {
        let mut matches_of: BTreeMap<String, usize> = BTreeMap::new();
        for result in self.database.store().results(0, 10_000).unwrap() {
            let battle = BattleId(u64::from_str_radix(&result.battle, 16).unwrap());
            let mut replay =
                Replay::read("", self.checks.replay(battle).expect("a replay is lost")).unwrap();
            let rounds = std::iter::from_fn(|| {
                if let Ok(Entry::Round(round)) = replay.next_entry() { Some(round) } else { None }
            });
            let rounds: Vec<PlayedRound> = rounds.collect();
            drop(replay);
            for seat in result.details.unwrap().seats {
                let account = seat.account.unwrap();
                self.check_seat(battle, (&account, seat.seat), &rounds);
                *matches_of.entry(account).or_default() += 1;
            }
            self.count("matches");
        }
        for person in &self.people {
            let waiting =
                self.database.store().with_sql(|sql| mail::count(sql, &person.account)).unwrap();
            let made = matches_of.get(&person.account).unwrap_or(&0) + waiting;
            assert!(
                (person.entries.len()..=person.requests).contains(&made),
                "an entry is lost or doubled"
            );
        }
    }

    fn check_seat(
        &mut self,
        battle: BattleId,
        (account, seat): (&str, wego_protocol::Seat),
        rounds: &[PlayedRound],
    ) {
        let his =
            self.notices.iter().filter(|it| it.account == account && it.battle == hex(battle));
        let (told, dates): (Vec<_>, Vec<_>) =
            his.map(|it| ((&*it.kind, it.round), Moment((it.date - TODAY) * 1000))).unzip();
        let turns = (1..=rounds.len() as u64).map(|round| ("your_turn", round));
        assert_eq!(
            told,
            Vec::from_iter(turns.chain([("ended", rounds.len() as u64)])),
            "a notice is lost or doubled"
        );

        let person = self.people.iter().find(|person| person.account == account).unwrap();
        let (memory, mut counts) = (person.matches.get(&battle), Vec::new());
        for (round, dates) in rounds.iter().zip(dates.windows(2)) {
            let played = round.plans.iter().find(|it| it.seat == seat).map(|it| &it.plan);
            match memory.and_then(|memory| memory.plans.get(&round.number)) {
                // Nobody's plan is played in the round of a resignation.
                _ if !round.resigned.is_empty() => counts.push("resignations and forfeits"),
                Some(promised) => {
                    assert!(played.is_some_and(|plan| promised.contains(plan)), "a plan is lost");
                    counts.push("plans");
                }
                None if played.is_none() => {
                    let down = self
                        .outages
                        .iter()
                        .map(|(from, to)| dates[1].min(*to) - dates[0].max(*from))
                        .sum::<u64>();
                    assert!(dates[1] - dates[0] - down + 2000 >= DAY_MS, "a turn was cut short");
                    counts.push(if down > 0 {
                        "missed turns that had an outage"
                    } else {
                        "missed turns"
                    });
                }
                None => {}
            }
        }
        if let Some(memory) = memory.filter(|memory| memory.has_seen_end) {
            assert_eq!(
                memory.rounds_seen,
                BTreeSet::from_iter(1..=rounds.len() as u32),
                "a round was never shown"
            );
            counts.push("endings seen");
        }
        counts.into_iter().for_each(|what| self.count(what));
    }

    /// Each result's rating goes on from that of another, and the last is the one that he has.
    fn check_ratings(&mut self) {
        let results = self.database.store().results(0, 10_000).unwrap();
        let seats: Vec<_> =
            results.into_iter().flat_map(|result| result.details.unwrap().seats).collect();
        for person in &self.people {
            let changes = seats
                .iter()
                .filter(|it| it.account.as_ref() == Some(&person.account))
                .filter_map(|it| it.rating);
            let (mut befores, mut afters): (Vec<i32>, Vec<i32>) =
                changes.map(|it| (it.before, it.after)).unzip();
            let standing = self
                .database
                .store()
                .with_sql(|sql| ratings::standings_of(sql, &person.account))
                .unwrap()
                .remove(0);
            assert_eq!(standing.battles as usize, befores.len());
            befores.push(standing.rating);
            afters.push(1500);
            [&mut befores, &mut afters].into_iter().for_each(|all| all.sort_unstable());
            assert_eq!(befores, afters, "a change of rating is lost or doubled");
        }
    }
}

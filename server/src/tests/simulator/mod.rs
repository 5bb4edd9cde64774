//! Whole servers through reloads, restarts, damage, hangs, freezes and wrong clocks, from one seed.
//! `WEGO_SEEDS=17..18` runs other seeds.

mod checks;
mod correspondents;
mod database;
mod editions;
mod mishaps;
mod people;
mod server;
mod weeks;

use std::collections::BTreeMap;

use metrics_exporter_prometheus::PrometheusBuilder;
use wego_protocol::net::{Entropy, Moment};

use self::checks::Checks;
use self::database::Database;
use self::editions::{Edition, Editions};
use self::people::{Person, Role};
use self::server::Server;
use super::network::{Network, Weather};
use super::seeds::for_each_seed;
use crate::metrics as names;

/// For how long things go wrong, and then how long they may take to come right.
const STORM_MS: u64 = 70_000;
const CALM_MS: u64 = 300_000;

/// Counts over all seeds, by name.
type Totals = BTreeMap<&'static str, u64>;

struct Simulation<'a> {
    now: Moment,
    dice: Entropy,
    network: Network,
    database: &'a mut Database,
    editions: &'a mut Editions,
    /// The files as they are on every server's disk.
    edition: Edition,
    servers: Vec<Server>,
    people: Vec<Person>,
    checks: Checks,
    totals: &'a mut Totals,
}

#[test]
fn one_server_loses_doubles_and_undoes_nothing() {
    simulate(25, 1, Database::on_sqlite());
}

#[test]
#[ignore = "takes a minute unless it is optimised"]
fn nor_does_it_over_many_seeds() {
    simulate(200, 1, Database::on_sqlite());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn three_servers_lose_double_and_undo_nothing() {
    simulate(40, 3, Database::on_postgres());
}

fn simulate(seeds: u64, servers: u8, mut database: Database) {
    let (mut editions, mut totals) = (Editions::new(database.url()), Totals::new());
    let seeds = for_each_seed(seeds, |seed| {
        let recorder = PrometheusBuilder::new().build_recorder();
        metrics::with_local_recorder(&recorder, || {
            database.empty();
            Simulation::new(seed, servers, &mut database, &mut editions, &mut totals).play()
        });
        let page = recorder.handle().render();
        let count = |name: &str| -> u64 {
            let series = page.lines().filter(|line| line.starts_with(name));
            series.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
        };
        assert_eq!([names::PANICS, names::FORFEITS].map(count), [0, 0], "panics and forfeits");
        for name in [names::ROUNDS, names::DEATHS, names::DAMAGE, names::STORE_ERRORS] {
            *totals.entry(name).or_default() += count(name);
        }
        if servers > 1 {
            for name in [names::ADOPTED, names::REPLACED] {
                *totals.entry(name).or_default() += count(name);
            }
        }
    });
    println!("{totals:#?}");
    assert!(seeds < 100 || totals.values().all(|count| *count > 10), "too little went wrong");
}

impl<'a> Simulation<'a> {
    fn new(
        seed: u64,
        servers: u8,
        database: &'a mut Database,
        editions: &'a mut Editions,
        totals: &'a mut Totals,
    ) -> Self {
        let (now, mut dice) = (Moment(1000), Entropy::seeded(seed));
        let mut network = Network::new(dice.word());
        let (loss, delay_ms) = (dice.below(3) * 25, 1 + dice.below(40));
        network.weather = Weather { loss, delay_ms, ..Weather::default() };
        let servers: Vec<_> =
            (1..=servers).map(|number| Server::new(number, dice.fork())).collect();
        let addresses: Vec<_> = servers.iter().map(Server::address).collect();
        let roles = [[Role::Traveller; 4].as_slice(), &[Role::Duellist; 2]].concat();
        let people = (0..)
            .zip(roles)
            .map(|(number, role)| Person::new(now, number, role, addresses.clone(), dice.fork()));
        let (people, edition, checks) = (people.collect(), Edition::WHOLE, Checks::default());
        Self { now, dice, network, database, editions, edition, servers, people, checks, totals }
    }

    fn play(mut self) {
        let end = self.now + STORM_MS;
        while self.now < end {
            let wait = self.dice.below(7000);
            self.run(wait, |_| false);
            mishaps::strike(&mut self);
            self.checks.audit(self.database);
        }
        self.come_right();
    }

    /// With the whole world back and the clock right, the host deals with the damage. Then all must
    /// be as if nothing had happened.
    fn come_right(&mut self) {
        self.database.stop_refusing();
        self.edition = Edition::WHOLE;
        self.servers.iter_mut().for_each(|server| server.kill(self.now, 0));
        self.people.iter_mut().for_each(Person::make_peace);
        let config = self.editions.get(self.edition);
        let locations = config.game.world.as_ref().unwrap().locations.values();
        let peopled = locations.filter(|location| !location.posts.is_empty());
        let addresses: Vec<_> = self.servers.iter().map(Server::address).collect();
        let first_visitor = self.people.len();
        for number in (10..).take(peopled.clone().count()) {
            let dice = self.dice.fork();
            self.people.push(Person::new(
                self.now,
                number,
                Role::Bystander,
                addresses.clone(),
                dice,
            ));
        }
        let are_in = |it: &mut Self| it.people.iter().all(|person| !person.account().is_empty());
        assert!(self.run(CALM_MS, are_in), "someone cannot log in");
        // Damage is found as each player comes back.
        let is_mended = |it: &mut Self| {
            mishaps::mend(it, true);
            it.checks.is_undamaged(it.database)
        };
        assert!(self.run(CALM_MS, is_mended), "damage was never set aside");
        self.checks.settle(self.database, &config);

        for (visitor, location) in self.people[first_visitor..].iter_mut().zip(peopled.clone()) {
            self.database.put_character(&visitor.account(), &location.name);
            visitor.make_peace();
        }
        self.people.iter_mut().for_each(Person::forget_progress);
        let all_play = |it: &mut Self| it.people.iter().all(Person::has_progressed);
        assert!(self.run(CALM_MS, all_play), "someone is stuck: {:?}", self.people);
        let posts: usize = peopled.map(|location| location.posts.len()).sum();
        let are_back = |it: &mut Self| it.database.npc_posts() == posts;
        assert!(self.run(CALM_MS, are_back), "an NPC stays dead");
        self.checks.audit(self.database);
    }

    /// For this long, or until `is_done`, which is asked each second. Says whether that held.
    fn run(&mut self, ms: u64, mut is_done: impl FnMut(&mut Self) -> bool) -> bool {
        let end = self.now + ms;
        while self.now < end {
            let (second, mut spins) = (end.min(self.now + 1000), 0);
            while self.now < second {
                let before = self.now;
                self.step(second);
                spins = if self.now == before { spins + 1 } else { 0 };
                assert!(spins < 1000, "something is due for ever");
            }
            if is_done(self) {
                return true;
            }
        }
        false
    }

    /// Does what is due now, then jumps to the next deadline, but not past `limit`.
    fn step(&mut self, limit: Moment) {
        let now = self.now;
        while let Some(flight) = self.network.arrived(now) {
            if flight.inbound {
                let is_his =
                    |server: &&mut Server| Some(server.address().ip()) == flight.path.local;
                self.servers.iter_mut().find(is_his).unwrap().receive(flight);
            } else {
                self.people.iter_mut().for_each(|person| person.receive(now, &flight));
            }
        }
        for server in self.servers.iter_mut().filter(|server| server.next_deadline() <= now) {
            let config = self.editions.get(self.edition);
            server.step(now, &config, self.database, &mut self.network, &mut self.checks);
        }
        for person in self.people.iter_mut().filter(|person| person.next_deadline() <= now) {
            person.step(now, &mut self.network, &self.checks, self.totals);
        }
        let servers = self.servers.iter().map(Server::next_deadline);
        let deadlines = servers.chain(self.people.iter().map(Person::next_deadline));
        self.now = deadlines.fold(limit.min(self.network.next_arrival()), Moment::min).max(now);
    }
}

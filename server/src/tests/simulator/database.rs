//! A real store, with a way in behind the servers' backs.

use std::collections::BTreeSet;
use std::time::Duration;

use wego_protocol::net::Moment;

use crate::store::tests::new_database;
use crate::store::{Holder, HolderKind, Postgres, Sqlite, Store};

pub(super) enum Database {
    /// Its one server uses it too.
    Sqlite(Sqlite),
    Postgres {
        url: String,
        store: Box<Postgres>,
        client: Box<postgres::Client>,
        clock: Moment,
    },
}

/// Leases go by the database's clock, so that is made up too.
const MADE_UP_CLOCK: &str = "CREATE SEQUENCE made_up_ms;
    CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
    AS 'SELECT to_timestamp(last_value / 1000.0) FROM made_up_ms';
    CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'refused'; END $$";
const TABLES: &str = "claims logs rooms servers replays logged_replays accounts holders items results parcels set_aside entries mail_seats notices result_players ratings nudges";

impl Database {
    pub(super) fn on_sqlite() -> Self {
        Self::Sqlite(Sqlite::in_memory())
    }

    pub(super) fn on_postgres() -> Self {
        let url = new_database();
        let mut client = postgres::Client::connect(&url, postgres::NoTls).unwrap();
        let alter = format!("ALTER DATABASE {} SET", url.rsplit('/').next().unwrap());
        let settings =
            format!("{alter} search_path = public, pg_catalog; {alter} synchronous_commit = off");
        client
            .batch_execute(&format!("{MADE_UP_CLOCK}; {settings}; SET synchronous_commit = off"))
            .unwrap();
        let store = Box::new(Postgres::read(&url).unwrap());
        Self::Postgres { url, store, client: Box::new(client), clock: Moment(0) }
    }

    /// Empty for SQLite.
    pub(super) fn url(&self) -> &str {
        if let Self::Postgres { url, .. } = self { url } else { "" }
    }

    pub(super) fn connect(&self, server: i64) -> Postgres {
        // The lease only sets this connection's deadlines, which a busy machine must not reach.
        Postgres::for_server(self.url(), server, Duration::from_secs(120)).unwrap()
    }

    /// As the host's commands have it.
    pub(super) fn store(&mut self) -> &mut dyn Store {
        match self {
            Self::Sqlite(store) => store,
            Self::Postgres { store, .. } => store.as_mut(),
        }
    }

    pub(super) fn empty(&mut self) {
        match self {
            Self::Sqlite(store) => *store = Sqlite::in_memory(),
            Self::Postgres { .. } => {
                TABLES.split(' ').for_each(|table| self.run(&format!("DELETE FROM {table}")));
                self.run(&format!("VACUUM {}", TABLES.replace(' ', ", ")));
            }
        }
    }

    pub(super) fn set_clock(&mut self, now: Moment) {
        if let Self::Postgres { client, clock, .. } = self
            && std::mem::replace(clock, now) != now
        {
            client.batch_execute(&format!("SELECT setval('made_up_ms', {})", now.0)).unwrap();
        }
    }

    pub(super) fn run(&mut self, sql: &str) {
        match self {
            Self::Sqlite(store) => store.connection().execute_batch(sql).unwrap(),
            Self::Postgres { client, .. } => client.batch_execute(sql).unwrap(),
        }
    }

    /// Rows of two columns of text, sorted.
    pub(super) fn pairs(&mut self, sql: &str) -> Vec<(String, String)> {
        let mut rows: Vec<(String, String)> = match self {
            Self::Sqlite(store) => {
                let mut query = store.connection().prepare(sql).unwrap();
                let rows = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
                rows.map(Result::unwrap).collect()
            }
            Self::Postgres { client, .. } => {
                client.query(sql, &[]).unwrap().iter().map(|row| (row.get(0), row.get(1))).collect()
            }
        };
        rows.sort();
        rows
    }

    /// From now on, no row of this table that meets the condition can be written.
    pub(super) fn refuse(&mut self, table: &str, condition: &str) {
        self.stop_refusing();
        let action = match self {
            Self::Sqlite(_) => "BEGIN SELECT RAISE(ABORT, 'refused'); END",
            Self::Postgres { .. } => "EXECUTE FUNCTION refuse()",
        };
        self.run(&format!(
            "CREATE TRIGGER refuse_{table} BEFORE INSERT ON {table} FOR EACH ROW WHEN (NEW.{condition}) {action}"
        ));
    }

    pub(super) fn stop_refusing(&mut self) {
        for table in ["holders", "logs"] {
            let on = if self.url().is_empty() { String::new() } else { format!("ON {table}") };
            self.run(&format!("DROP TRIGGER IF EXISTS refuse_{table} {on}"));
        }
    }

    pub(super) fn put_character(&mut self, account: &str, location: &str) {
        let holder = Holder { location: location.into(), health: 100, ..Holder::default() };
        let (key, document) = (Holder::character_key(account), serde_json::json!(holder));
        self.run(&format!(
            "INSERT INTO holders VALUES ('{key}', 'character', '{location}', '{document}')"
        ));
    }

    /// How many posts have an NPC.
    pub(super) fn npc_posts(&mut self) -> usize {
        let holders = self.store().census().unwrap().holders.into_iter().map(|(_, holder)| holder);
        let npcs = holders.filter(|holder| holder.kind == HolderKind::Npc);
        npcs.map(|npc| (npc.location, npc.post)).collect::<BTreeSet<_>>().len()
    }
}

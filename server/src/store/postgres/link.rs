//! A connection that is made anew after any error.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, anyhow};
use postgres::types::ToSql;
use postgres::{Client, Config, Row, Statement};
use tokio_postgres_rustls::MakeRustlsConnect;

pub(super) struct Link {
    config: Config,
    tls: MakeRustlsConnect,
    /// What each connection is set up with.
    preamble: String,
    session: Option<Session>,
}

pub(super) struct Session {
    pub(super) client: Client,
    statements: HashMap<&'static str, Statement>,
}

pub(super) type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

impl Link {
    /// With a `lease`, nothing that this connection does can hold others up for more than half of
    /// it, even if its process freezes.
    pub(super) fn new(url: &str, name: &str, lease: Option<Duration>) -> anyhow::Result<Self> {
        let (url, tls) = super::tls::configure(url)?;
        let mut config: Config = url
            .parse()
            .map_err(|error| anyhow!("{:#}", anyhow::Error::new(error)))
            .context("the database's URL is malformed")?;
        config
            .application_name(name)
            .connect_timeout(lease.map_or(Duration::from_secs(10), |lease| lease / 3));
        let mut preamble = String::new();
        if let Some(lease) = lease {
            config.tcp_user_timeout(lease).keepalives_idle(lease.max(Duration::from_secs(1)));
            let limit = lease.as_millis() / 2;
            preamble = format!(
                "SET idle_in_transaction_session_timeout = {limit}; SET statement_timeout = {limit}"
            );
        }
        Ok(Self { config, tls, preamble, session: None })
    }

    /// Each statement is a transaction of its own.
    pub(super) fn with<T>(
        &mut self,
        work: impl FnOnce(&mut Session) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut session = match self.session.take() {
            Some(session) => session,
            None => {
                let mut client = self
                    .config
                    .connect(self.tls.clone())
                    .context("cannot connect to the database")?;
                client.batch_execute(&self.preamble)?;
                Session { client, statements: HashMap::new() }
            }
        };
        let done = work(&mut session)?;
        self.session = Some(session);
        Ok(done)
    }

    /// An error closes the connection, which rolls it back.
    pub(super) fn transaction<T>(
        &mut self,
        work: impl FnOnce(&mut Session) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.with(|session| {
            session.client.batch_execute("BEGIN")?;
            let done = work(session)?;
            session.client.batch_execute("COMMIT")?;
            Ok(done)
        })
    }

    pub(super) fn query(
        &mut self,
        sql: &'static str,
        values: Values<'_>,
    ) -> anyhow::Result<Vec<Row>> {
        self.with(|session| session.query(sql, values))
    }
}

impl Session {
    pub(super) fn query(
        &mut self,
        sql: &'static str,
        values: Values<'_>,
    ) -> anyhow::Result<Vec<Row>> {
        if !self.statements.contains_key(sql) {
            self.statements.insert(sql, self.client.prepare(sql)?);
        }
        Ok(self.client.query(&self.statements[sql], values)?)
    }
}

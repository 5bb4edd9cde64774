//! Leases, claims, and the owners of rooms. All times are on the database's clock.

use std::net::SocketAddr;
use std::time::Duration;

use wego_protocol::BattleId;

use super::link::{Link, Session};
use super::{allow_for_rooms, log, progress, records};
use crate::store::{CommitCounter, Penalty, Sanction, StoredRoom};

/// A living server always has more of its lease left than this.
pub(crate) const LEASE_OF_THE_LIVING: Duration = Duration::from_millis(1500);

/// What one server asks of the database about the others.
pub(crate) struct Membership<'a> {
    pub(super) link: &'a mut Link,
    pub(super) server: i64,
}

/// A server that shares the database.
#[derive(Clone, PartialEq)]
pub(crate) struct Member {
    pub(crate) id: i64,
    /// For players.
    pub(crate) address: SocketAddr,
    pub(crate) admin: Option<SocketAddr>,
    pub(crate) draining: bool,
    pub(crate) hosts_locations: bool,
}

pub(crate) struct LocationOwner {
    pub(crate) id: BattleId,
    pub(crate) owner: Option<i64>,
}

/// About a name that at most one server has: an account, a room's code, or a mode's queue.
pub(crate) enum Question {
    /// Takes it if nobody has it.
    Claim(String),
    Look(String),
    Release(String),
}

/// Who has a name.
pub(crate) enum Owner {
    /// If it is an account: with the sanctions on it, and the room that seats it.
    Us(Vec<(Penalty, Sanction)>, Option<BattleId>),
    Peer(Member),
    /// It is not to be had yet: its server has stopped renewing, or its room has no owner.
    Changing,
    Nobody,
}

fn member(row: &tokio_postgres::Row) -> anyhow::Result<Member> {
    let admin = row.get::<_, Option<&str>>("admin").map(str::parse).transpose()?;
    let address = row.get::<_, &str>("address").parse()?;
    Ok(Member {
        id: row.get("id"),
        address,
        admin,
        draining: row.get("draining"),
        hosts_locations: row.get("hosts_locations"),
    })
}

fn signed(ids: &[BattleId]) -> Vec<i64> {
    ids.iter().map(|id| id.0 as i64).collect()
}

/// The room that seats an account, and its owner, which may be nobody.
fn seat_of(
    session: &mut Session,
    account: &str,
) -> anyhow::Result<Option<(BattleId, Option<i64>)>> {
    let rows = session.query(
        "SELECT id, owner FROM rooms WHERE seated @> ARRAY[$1::text] ORDER BY opened DESC",
        &[&account],
    )?;
    Ok(rows.first().map(|row| (BattleId(row.get::<_, i64>(0) as u64), row.get(1))))
}

fn claimant(session: &mut Session, name: &str) -> anyhow::Result<Option<i64>> {
    Ok(session
        .query("SELECT server FROM claims WHERE name = $1", &[&name])?
        .first()
        .map(|row| row.get(0)))
}

/// Says whether it was free.
fn take(session: &mut Session, name: &str, server: i64) -> anyhow::Result<bool> {
    Ok(!session
        .query(
            "INSERT INTO claims VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1",
            &[&name, &server],
        )?
        .is_empty())
}

pub(super) fn nudge(session: &mut Session, us: i64, accounts: &[String]) -> anyhow::Result<()> {
    let sql =
        "INSERT INTO nudges SELECT server, name FROM claims WHERE name = ANY($1) AND server <> $2";
    session.query(sql, &[&accounts, &us]).map(drop)
}

/// Says whether the account is now this server's, and whether a claim was made for that.
pub(super) fn claim_for_now(
    session: &mut Session,
    account: &str,
    server: i64,
) -> anyhow::Result<(bool, bool)> {
    if seat_of(session, account)?.is_some_and(|(_, owner)| owner != Some(server)) {
        return Ok((false, false));
    }
    let was_free = take(session, account, server)?;
    Ok((was_free || claimant(session, account)? == Some(server), was_free))
}

fn answer(
    session: &mut Session,
    question: &Question,
    us: i64,
    lease_left: Duration,
) -> anyhow::Result<Owner> {
    let mut seat = None;
    let (name, owner) = match question {
        Question::Release(name) => {
            session.query("DELETE FROM claims WHERE name = $1 AND server = $2", &[name, &us])?;
            return Ok(Owner::Nobody);
        }
        Question::Look(name) => match claimant(session, name)? {
            None => return Ok(Owner::Nobody),
            owner => (name, owner),
        },
        Question::Claim(name) => {
            match seat_of(session, name)?.inspect(|(room, _)| seat = Some(*room)) {
                Some((_, owner)) if owner != Some(us) => (name, owner),
                _ if take(session, name, us)? => (name, Some(us)),
                _ => (name, claimant(session, name)?),
            }
        }
    };
    if owner == Some(us) {
        let rows = session.query("SELECT * FROM sanctions WHERE account = $1", &[name])?;
        return Ok(Owner::Us(
            rows.iter()
                .filter_map(records::sanction)
                .map(|(_, penalty, sanction)| (penalty, sanction))
                .collect(),
            seat,
        ));
    }
    let sql = "SELECT * FROM servers WHERE id = $1 AND lease > clock_timestamp() + make_interval(secs => $2)";
    let living = session.query(sql, &[&owner, &lease_left.as_secs_f64()])?;
    living.first().map_or(Ok(Owner::Changing), |row| member(row).map(Owner::Peer))
}

impl Membership<'_> {
    /// Takes a lease.
    pub(crate) fn join(&mut self, us: &Member, lease: Duration) -> anyhow::Result<()> {
        let sql = "INSERT INTO servers VALUES ($1, $2, $3, clock_timestamp() + make_interval(secs => $4), false, $5)
            ON CONFLICT (id) DO UPDATE SET lease = excluded.lease";
        let (address, admin) = (us.address.to_string(), us.admin.map(|admin| admin.to_string()));
        let seconds = lease.as_secs_f64();
        self.link.query(sql, &[&self.server, &address, &admin, &seconds, &us.hosts_locations])?;
        Ok(())
    }

    /// Whether another server has this one's address, or has let its lease run out. Its rooms are
    /// about to be taken over.
    pub(crate) fn has_dead_member(&mut self, us: &Member) -> anyhow::Result<bool> {
        let sql =
            "SELECT 1 FROM servers WHERE id <> $1 AND (address = $2 OR lease < clock_timestamp())";
        self.link.with(|session| session.exists(sql, &[&self.server, &us.address.to_string()]))
    }

    /// Says false if this server has been replaced.
    pub(crate) fn renew(&mut self, lease: Duration, draining: bool) -> anyhow::Result<bool> {
        let sql = "UPDATE servers SET lease = clock_timestamp() + make_interval(secs => $2), draining = $3 WHERE id = $1 RETURNING 1";
        Ok(!self.link.query(sql, &[&self.server, &lease.as_secs_f64(), &draining])?.is_empty())
    }

    /// Frees all that this server has, for others to take at once.
    pub(crate) fn leave(&mut self) -> anyhow::Result<()> {
        let sql = "WITH nudges AS (DELETE FROM nudges WHERE server = $1) DELETE FROM servers WHERE id = $1";
        self.link.query(sql, &[&self.server]).map(drop)
    }

    /// Frees all that servers past their lease have. Returns their addresses.
    pub(crate) fn remove_expired(&mut self) -> anyhow::Result<Vec<String>> {
        if self.link.query("SELECT 1 FROM servers WHERE lease < clock_timestamp()", &[])?.is_empty()
        {
            return Ok(Vec::new());
        }
        // A server that froze halfway through sending a statement is under no timeout, and would
        // keep its locks.
        self.link.query(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN servers ON application_name = 'wego ' || id
             WHERE lease < clock_timestamp() AND xact_start < clock_timestamp() - interval '1 second' AND usename = current_user",
            &[],
        )?;
        let sql = "DELETE FROM servers WHERE id IN (SELECT id FROM servers WHERE lease < clock_timestamp() FOR UPDATE SKIP LOCKED) RETURNING address";
        let removed = self.link.query(sql, &[])?;
        self.link.query("DELETE FROM nudges WHERE server NOT IN (SELECT id FROM servers)", &[])?;
        Ok(removed.iter().map(|row| row.get(0)).collect())
    }

    /// Those within their lease, by id.
    pub(crate) fn members(&mut self) -> anyhow::Result<Vec<Member>> {
        self.link
            .query("SELECT * FROM servers WHERE lease > clock_timestamp() ORDER BY id", &[])?
            .iter()
            .map(member)
            .collect()
    }

    /// Those with less than this left of their lease.
    pub(crate) fn late_members(&mut self, lease_left: Duration) -> anyhow::Result<Vec<i64>> {
        let sql =
            "SELECT id FROM servers WHERE lease < clock_timestamp() + make_interval(secs => $1)";
        Ok(self
            .link
            .query(sql, &[&lease_left.as_secs_f64()])?
            .iter()
            .map(|row| row.get(0))
            .collect())
    }

    /// A location that has no room is given one.
    pub(crate) fn location_owners(
        &mut self,
        ids: &[BattleId],
    ) -> anyhow::Result<Vec<LocationOwner>> {
        let (ids, read) =
            (signed(ids), "SELECT id, owner FROM rooms WHERE id = ANY($1) ORDER BY id");
        let mut rows = self.link.query(read, &[&ids])?;
        if rows.len() < ids.len() {
            let sql = "INSERT INTO rooms (id, epoch, sequence, state, location)
                SELECT unnest($1::bigint[]), 0, 0, '', true ORDER BY 1 ON CONFLICT DO NOTHING";
            self.link.query(sql, &[&ids])?;
            rows = self.link.query(read, &[&ids])?;
        }
        Ok(rows
            .iter()
            .map(|row| LocationOwner {
                id: BattleId(row.get::<_, i64>(0) as u64),
                owner: row.get(1),
            })
            .collect())
    }

    /// A room that is this server's, or has no server, is nobody else's.
    pub(super) fn owner_of(&mut self, room: BattleId) -> anyhow::Result<Owner> {
        let sql = "SELECT servers.*, lease > clock_timestamp() + make_interval(secs => $3) AS is_alive
                   FROM rooms JOIN servers ON servers.id = owner WHERE rooms.id = $1 AND owner <> $2";
        let rows = self
            .link
            .query(sql, &[&(room.0 as i64), &self.server, &LEASE_OF_THE_LIVING.as_secs_f64()])?;
        match rows.first() {
            Some(row) if row.get("is_alive") => member(row).map(Owner::Peer),
            Some(_) => Ok(Owner::Changing),
            None => Ok(Owner::Nobody),
        }
    }

    /// Live arenas, and locations that seat someone. Newest first.
    pub(super) fn orphaned_rooms(&mut self, limit: u32) -> anyhow::Result<Vec<BattleId>> {
        let sql = "SELECT id FROM rooms WHERE owner IS NULL AND due IS NULL AND (NOT location OR seated <> '{}')
            ORDER BY opened DESC LIMIT $1";
        Ok(self
            .link
            .query(sql, &[&i64::from(limit)])?
            .iter()
            .map(|row| BattleId(row.get::<_, i64>(0) as u64))
            .collect())
    }

    /// Takes those of the rooms that have no owner, with the accounts that they seat. Returns all of
    /// them that are this server's, newest first, so it can be tried again after an error.
    pub(super) fn take_rooms(&mut self, ids: &[BattleId]) -> anyhow::Result<Vec<StoredRoom>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let (ids, us) = (signed(ids), self.server);
        self.link.query(
            "WITH taken AS (
                 UPDATE rooms SET owner = $2, epoch = epoch + 1
                 WHERE id IN (SELECT id FROM rooms WHERE id = ANY($1) AND owner IS NULL FOR NO KEY UPDATE SKIP LOCKED)
                 RETURNING seated)
             INSERT INTO claims SELECT DISTINCT unnest(seated), $2 FROM taken ON CONFLICT (name) DO UPDATE SET server = $2",
            &[&ids, &us],
        )?;
        self.link.transaction(|session| {
            allow_for_rooms(session, &ids)?;
            let rows = session.query(
                "SELECT id, epoch, greatest(sequence, (SELECT max(sequence) FROM logs WHERE room = rooms.id)), state, seated
                 FROM rooms WHERE id = ANY($1) AND owner = $2 ORDER BY opened DESC",
                &[&ids, &us],
            )?;
            let read = |row: &tokio_postgres::Row| {
                let [room, epoch, sequence] = [0, 1, 2].map(|column| row.get::<_, i64>(column));
                let commits = CommitCounter { room: BattleId(room as u64), epoch: epoch as u32, sequence: sequence as u32 };
                let (log, progress) = (log(session, commits.room)?, progress(session, commits.room)?);
                Ok(StoredRoom { commits, state: row.get(3), log, progress, claimed: row.get(4) })
            };
            rows.iter().map(read).collect()
        })
    }

    /// In one transaction, and in order. Nobody is sent to a server that has less than `lease_left`,
    /// since it has missed its renewals and is most likely dead.
    pub(crate) fn answer<'a>(
        &mut self,
        questions: impl Iterator<Item = &'a Question>,
        lease_left: Duration,
    ) -> anyhow::Result<Vec<Owner>> {
        let name = |question: &'a Question| {
            let (Question::Claim(name) | Question::Look(name) | Question::Release(name)) = question;
            name
        };
        // Two servers that lock names in the same order cannot deadlock. Each name keeps its own order.
        let mut sorted: Vec<_> = questions.enumerate().collect();
        sorted.sort_by_key(|(_, question)| name(question));
        let mut answers: Vec<_> = self.link.transaction(|session| {
            sorted
                .into_iter()
                .map(|(index, question)| {
                    Ok((index, answer(session, question, self.server, lease_left)?))
                })
                .collect()
        })?;
        answers.sort_by_key(|(index, _)| *index);
        Ok(answers.into_iter().map(|(_, owner)| owner).collect())
    }
}

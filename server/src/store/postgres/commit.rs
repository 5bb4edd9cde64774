//! A group of commits as a few statements, so that it takes few round trips however large it is.

use std::collections::{BTreeMap, BTreeSet};

use wego_protocol::BattleId;

use super::link::Session;
use super::sql::Translator;
use super::{is_member, membership, replays};
use crate::store::shared::{history, mail, mentions};
use crate::store::{Commit, Holder, NewReplay};

pub(super) fn write(
    session: &mut Session,
    server: i64,
    commits: &[&Commit],
    replays: &[NewReplay<'_>],
) -> anyhow::Result<Vec<BattleId>> {
    let rooms =
        commits.iter().map(|commit| commit.room).chain(replays.iter().map(|(room, ..)| *room));
    if !is_member(session, server)? {
        return Ok(rooms.collect());
    }
    let ids: Vec<i64> = rooms.map(|room| room.0 as i64).collect();
    // The subquery hides how many ids there are, or the database would plan this anew each time.
    let sql = "SELECT id, epoch, sequence, owner FROM rooms
        WHERE id = ANY((SELECT $1::bigint[])::bigint[]) ORDER BY id FOR NO KEY UPDATE";
    let rows = session.query(sql, &[&ids])?;
    let mut stored: BTreeMap<i64, (i64, i64, Option<i64>)> =
        rows.iter().map(|row| (row.get(0), (row.get(1), row.get(2), row.get(3)))).collect();
    // Servers start the same matches in different orders. One order of locks keeps them from a deadlock.
    let entries = commits.iter().flat_map(|commit| &commit.mail).flat_map(|mail| &mail.entries);
    let entries: Vec<i64> = entries.map(|(id, _)| id.0 as i64).collect();
    let sql = "SELECT 1 FROM entries WHERE id = ANY($1) ORDER BY id FOR UPDATE";
    run_unless(session, entries.is_empty(), sql, &[&entries])?;
    let (mut stale, mut due, mut taken) = (Vec::new(), Vec::new(), BTreeSet::new());
    for &commit in commits {
        let (epoch, sequence, owner) =
            stored.get(&(commit.room.0 as i64)).copied().unwrap_or((1, 0, Some(server)));
        if (epoch, owner) != (commit.epoch.into(), Some(server)) || stale.contains(&commit.room) {
            stale.push(commit.room);
        } else if commit.follows(sequence as u32) {
            match mail::take_entries(&mut Translator(session), commit, &mut taken)? {
                true => {
                    stored.insert(commit.room.0 as i64, (epoch, commit.sequence.into(), owner));
                    due.push(commit);
                }
                false => stale.push(commit.room),
            }
        }
    }
    write_rooms(session, server, &due)?;
    let replays: Vec<_> =
        replays.iter().copied().filter(|(room, ..)| !stale.contains(room)).collect();
    write_logs(session, &due, &replays)?;
    replays::save(session, &replays)?;
    write_holders(
        session,
        due.iter()
            .flat_map(|commit| &commit.holders)
            .map(|(key, holder)| (&**key, holder.as_ref()))
            .collect(),
    )?;
    write_ledger(session, &due)?;
    write_outcomes(session, &due)?;
    write_mail(session, server, &due)?;
    Ok(stale)
}

fn run_unless(
    session: &mut Session,
    needless: bool,
    sql: &'static str,
    values: super::link::Values<'_>,
) -> anyhow::Result<()> {
    if needless { Ok(()) } else { session.query(sql, values).map(drop) }
}

fn write_rooms(session: &mut Session, server: i64, commits: &[&Commit]) -> anyhow::Result<()> {
    let changing = commits.iter().filter(|commit| !commit.only_appends());
    let last: BTreeMap<i64, &Commit> =
        changing.map(|commit| (commit.room.0 as i64, *commit)).collect();
    let (kept, removed): (Vec<&Commit>, Vec<&Commit>) =
        last.values().partition(|commit| commit.state.is_some());
    let ids =
        |commits: &[&Commit]| commits.iter().map(|commit| commit.room.0 as i64).collect::<Vec<_>>();
    let sequences: Vec<i64> = kept.iter().map(|commit| commit.sequence.into()).collect();
    let states: Vec<_> = kept.iter().map(|commit| commit.state.as_deref()).collect();
    let owners: Vec<_> = kept.iter().map(|commit| (!commit.hands_over).then_some(server)).collect();
    // No account has a line break in it.
    let seated: Vec<String> = kept.iter().map(|commit| commit.seated.join("\n")).collect();
    let (dues, summaries, listed): (Vec<_>, Vec<_>, Vec<_>) = kept
        .iter()
        .map(|it| (it.due.map(|due| due as i64), it.summary.as_deref(), it.listed.as_deref()))
        .collect();
    let sql = "INSERT INTO rooms (id, epoch, sequence, state, owner, seated, due, summary, listed)
               SELECT id, 1, sequence, state, owner, string_to_array(seated, E'\\n'), due, summary, listed
               FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::bigint[], $5::text[], $7::bigint[], $8::text[], $9::text[])
                 AS new (id, sequence, state, owner, seated, due, summary, listed)
               ON CONFLICT (id) DO UPDATE
               SET sequence = excluded.sequence, state = excluded.state, owner = excluded.owner, seated = excluded.seated,
                 due = excluded.due, summary = excluded.summary, listed = excluded.listed
               WHERE rooms.owner = $6 RETURNING id";
    if !kept.is_empty() {
        let written = session.query(
            sql,
            &[
                &ids(&kept),
                &sequences,
                &states,
                &owners,
                &seated,
                &server,
                &dues,
                &summaries,
                &listed,
            ],
        )?;
        // The next try finds that room stale, and lets the others through.
        anyhow::ensure!(
            written.len() == kept.len(),
            "another server has just opened one of these rooms"
        );
    }
    run_unless(
        session,
        removed.is_empty(),
        "DELETE FROM rooms WHERE id = ANY((SELECT $1::bigint[])::bigint[])",
        &[&ids(&removed)],
    )
}

fn write_logs(
    session: &mut Session,
    commits: &[&Commit],
    replays: &[NewReplay<'_>],
) -> anyhow::Result<()> {
    let (mut cleared, mut added) = (Vec::new(), Vec::<&Commit>::new());
    for commit in commits {
        let becomes_a_replay = || replays.iter().any(|(_, battle, _)| *battle == commit.room);
        if commit.clears_log || commit.state.is_none() && !becomes_a_replay() {
            cleared.push(commit.room.0 as i64);
            added.retain(|earlier| earlier.room != commit.room);
        }
        added.extend(commit.adds_to_log().then_some(*commit));
    }
    if !cleared.is_empty() {
        replays::delete_spent_logs(session, &cleared)?;
    }
    let (rooms, sequences, lines, progress): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = added
        .iter()
        .map(|commit| {
            (commit.room.0 as i64, i64::from(commit.sequence), &*commit.log, &*commit.progress)
        })
        .collect();
    let sql = "INSERT INTO logs SELECT * FROM unnest($1::bigint[], $2::bigint[], $3::bytea[], $4::bytea[]) ON CONFLICT DO NOTHING";
    run_unless(session, added.is_empty(), sql, &[&rooms, &sequences, &lines, &progress])?;
    for commit in added.iter().filter(|commit| commit.clears_earlier_progress()) {
        let sql = "UPDATE logs SET progress = '' WHERE room = $1 AND sequence < $2 AND length(progress) > 0";
        session.query(sql, &[&(commit.room.0 as i64), &i64::from(commit.sequence)])?;
    }
    Ok(())
}

/// `None` removes one.
pub(super) fn write_holders(
    session: &mut Session,
    holders: BTreeMap<&str, Option<&Holder>>,
) -> anyhow::Result<()> {
    let (mut removed, mut columns) =
        (Vec::new(), <(Vec<&str>, Vec<String>, Vec<&str>, Vec<String>)>::default());
    for (key, holder) in holders {
        match holder {
            Some(holder) => columns.extend([holder
                .to_row()
                .map(|(kind, document)| (key, kind, &*holder.location, document))?]),
            None => removed.push(key),
        }
    }
    let sql = "INSERT INTO holders SELECT * FROM unnest($1::text[], $2::text[], $3::text[], $4::text[])
        ON CONFLICT (key) DO UPDATE SET kind = excluded.kind, location = excluded.location, document = excluded.document";
    run_unless(
        session,
        columns.0.is_empty(),
        sql,
        &[&columns.0, &columns.1, &columns.2, &columns.3],
    )?;
    run_unless(session, removed.is_empty(), "DELETE FROM holders WHERE key = ANY($1)", &[&removed])
}

fn write_ledger(session: &mut Session, commits: &[&Commit]) -> anyhow::Result<()> {
    let (made, kinds): (Vec<i64>, Vec<&str>) = commits
        .iter()
        .flat_map(|commit| &commit.made)
        .map(|(id, kind)| (id.0 as i64, &**kind))
        .unzip();
    let sql =
        "INSERT INTO items SELECT * FROM unnest($1::bigint[], $2::text[]) ON CONFLICT DO NOTHING";
    run_unless(session, made.is_empty(), sql, &[&made, &kinds])?;
    let destroyed: Vec<i64> =
        commits.iter().flat_map(|commit| &commit.destroyed).map(|id| id.0 as i64).collect();
    run_unless(session, destroyed.is_empty(), "DELETE FROM items WHERE id = ANY($1)", &[&destroyed])
}

fn write_outcomes(session: &mut Session, commits: &[&Commit]) -> anyhow::Result<()> {
    let accounts: BTreeMap<&str, &str> = commits
        .iter()
        .flat_map(|commit| &commit.accounts)
        .map(|(id, name)| (&**id, &**name))
        .collect();
    // By mail, one account's matches end on several servers. One order of locks keeps those from a deadlock.
    let by_mail = commits.iter().filter(|it| it.mail.is_some()).flat_map(|it| &it.result);
    let mut shared: Vec<&str> = by_mail.flat_map(|it| &it.players).map(|(id, _)| &**id).collect();
    if !shared.is_empty() {
        shared.extend(accounts.keys());
        let sql = r#"SELECT 1 FROM accounts WHERE id = ANY($1) ORDER BY id COLLATE "C" FOR NO KEY UPDATE"#;
        session.query(sql, &[&shared])?;
    }
    let (ids, names): (Vec<&str>, Vec<&str>) = accounts.into_iter().unzip();
    let sql = "INSERT INTO accounts SELECT *, floor(extract(epoch FROM now())), floor(extract(epoch FROM now())) FROM unnest($1::text[], $2::text[])
        ON CONFLICT (id) DO UPDATE SET name = excluded.name, last_played = excluded.last_played";
    run_unless(session, ids.is_empty(), sql, &[&ids, &names])?;
    commits.iter().try_for_each(|commit| mentions::write(&mut Translator(session), commit))?;
    let mut results = commits.iter().flat_map(|commit| &commit.result);
    results.try_for_each(|result| history::write(&mut Translator(session), result))
}

fn write_mail(session: &mut Session, server: i64, commits: &[&Commit]) -> anyhow::Result<()> {
    commits.iter().try_for_each(|commit| mail::write(&mut Translator(session), commit))?;
    let all = commits.iter().flat_map(|commit| &commit.mail);
    let concerned: Vec<String> = all.flat_map(|mail| mail.concerns.clone()).collect();
    if concerned.is_empty() { Ok(()) } else { membership::nudge(session, server, &concerned) }
}

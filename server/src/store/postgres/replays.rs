//! Replays. An arena's is its log, which is left where it is, so that no round is written twice.

use anyhow::ensure;
use wego_protocol::BattleId;

use super::link::Session;
use crate::settings::Retention;
use crate::store::{NewReplay, Rewrite};

/// In bytes. More could take longer than a statement may.
const TRIMMED_AT_ONCE: i64 = 64 << 20;

/// It comes after the logs of the same group have been written.
pub(super) fn save(session: &mut Session, replays: &[NewReplay<'_>]) -> anyhow::Result<()> {
    // A location's log is cleared for its next battle.
    let (of_arenas, of_locations): (Vec<&NewReplay<'_>>, Vec<_>) =
        replays.iter().partition(|(room, battle, _)| room == battle);
    if !of_arenas.is_empty() {
        let sql = "INSERT INTO logged_replays (battle, checksum, size, last_lines)
            SELECT battle, checksum, length(file) + progress, substring(file FROM lines::integer + 1)
            FROM unnest($1::bigint[], $2::bigint[], $3::bytea[]) AS new (battle, checksum, file),
            LATERAL (SELECT coalesce(sum(length(bytes)), 0) AS lines, coalesce(sum(length(progress)), 0) AS progress
                     FROM logs WHERE room = battle) AS logged
            ON CONFLICT DO NOTHING";
        let (battles, checksums, files): (Vec<_>, Vec<_>, Vec<_>) = of_arenas
            .into_iter()
            .map(|&(_, battle, file)| (battle.0 as i64, checksum(file), file))
            .collect();
        session.query(sql, &[&battles, &checksums, &files])?;
    }
    for (_, battle, file) in of_locations {
        let sql = "INSERT INTO replays (battle, bytes) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        session.query(sql, &[&(battle.0 as i64), file])?;
    }
    Ok(())
}

pub(super) fn read(session: &mut Session, battle: BattleId) -> anyhow::Result<Option<Vec<u8>>> {
    let sql = "SELECT bytes, NULL FROM replays WHERE battle = $1 UNION ALL
        SELECT coalesce((SELECT string_agg(bytes, '' ORDER BY sequence) FROM logs WHERE room = battle), '') || last_lines, checksum
        FROM logged_replays WHERE battle = $1";
    let rows = session.query(sql, &[&(battle.0 as i64)])?;
    let Some(row) = rows.first() else { return Ok(None) };
    let (file, expected): (Vec<u8>, Option<i64>) = (row.get(0), row.get(1));
    ensure!(
        expected.is_none_or(|expected| expected == checksum(&file)),
        "the replay of {:016x} is damaged: its rows in the table logs fail their checksum",
        battle.0
    );
    Ok(Some(file))
}

/// Deletes some of the oldest that are past the limits. One whose room is still open stays.
/// Says whether it left some for another call.
pub(super) fn trim(session: &mut Session, retention: Retention) -> anyhow::Result<bool> {
    let sql = "WITH sizes AS (SELECT number, battle, length(bytes) AS size FROM replays
                       UNION ALL SELECT number, battle, size FROM logged_replays),
        counted AS (SELECT number, battle, row_number() OVER newest AS place, sum(size) OVER newest AS total
                    FROM sizes WINDOW newest AS (ORDER BY number DESC)),
        surplus AS (SELECT number, total FROM counted WHERE (place > $1 OR total > $2::bigint)
                    AND NOT EXISTS (SELECT 1 FROM rooms WHERE id = battle)),
        oldest AS (SELECT number FROM surplus WHERE total > (SELECT max(total) FROM surplus) - $3::bigint
                   ORDER BY number LIMIT 2000),
        whole AS (DELETE FROM replays WHERE number = ANY(ARRAY(TABLE oldest))),
        logged AS (DELETE FROM logged_replays WHERE number = ANY(ARRAY(TABLE oldest)) RETURNING battle),
        lines AS (DELETE FROM logs WHERE room = ANY(ARRAY(TABLE logged)))
        SELECT 1 WHERE (SELECT count(*) FROM surplus) > (SELECT count(*) FROM oldest)";
    let (keep, bytes) = (i64::from(retention.keep), i64::from(retention.megabytes) << 20);
    session.exists(sql, &[&keep, &bytes, &TRIMMED_AT_ONCE])
}

/// Their rooms must have closed.
pub(super) fn delete(session: &mut Session, battles: &[BattleId]) -> anyhow::Result<()> {
    let sql = "WITH whole AS (DELETE FROM replays WHERE battle = ANY($1)),
               logged AS (DELETE FROM logged_replays WHERE battle = ANY($1) RETURNING battle)
               DELETE FROM logs WHERE room = ANY(ARRAY(TABLE logged))";
    let battles: Vec<i64> = battles.iter().map(|battle| battle.0 as i64).collect();
    session.query(sql, &[&battles]).map(drop)
}

/// Any replay that was made of this log goes, and the log stays.
pub(super) fn rewrite_head(
    session: &mut Session,
    room: BattleId,
    rewrite: Rewrite<'_>,
) -> anyhow::Result<()> {
    let room = room.0 as i64;
    let sql =
        "SELECT sequence, bytes FROM logs WHERE room = $1 ORDER BY sequence LIMIT 1 FOR UPDATE";
    let Some(head) = session.query(sql, &[&room])?.pop() else { return Ok(()) };
    let sql = "WITH whole AS (DELETE FROM replays WHERE battle = $1),
               logged AS (DELETE FROM logged_replays WHERE battle = $1)
               UPDATE logs SET bytes = $3 WHERE room = $1 AND sequence = $2";
    session.query(sql, &[&room, &head.get::<_, i64>(0), &rewrite(head.get(1))?]).map(drop)
}

/// Deletes the logs of these rooms, but for those that are replays.
pub(super) fn delete_spent_logs(session: &mut Session, rooms: &[i64]) -> anyhow::Result<()> {
    let sql = "DELETE FROM logs WHERE room = ANY(ARRAY(
        SELECT room FROM unnest($1::bigint[]) AS room WHERE NOT EXISTS (SELECT 1 FROM logged_replays WHERE battle = room)))";
    session.query(sql, &[&rooms]).map(drop)
}

fn checksum(file: &[u8]) -> i64 {
    crc32fast::hash(file).into()
}

//! Takes batches of outputs through the store, before any of them is sent. Damage that it meets
//! costs only the room or the player that it belongs to.

use std::collections::{BTreeMap, BTreeSet};

use metrics::{counter, gauge};
use wego_protocol::net::Entropy;
use wego_protocol::{BattleId, Reason};

use super::recovery::load_rooms;
use super::{Arrival, Commands, Output, Outputs, Way};
use crate::metrics as names;
use crate::store::shared::chat;
use crate::store::{
    Commit, Damaged, NewReplay, Store, Subject, is_permanent, past_damage, set_aside,
};

/// Half of what either store can hold in one value.
const MAX_COMMIT_BYTES: usize = 512 << 20;
const ORPHANS_AT_ONCE: u32 = 100;

/// Each of its calls fails only with an error that passes, and can then be made again.
pub(crate) struct Committer {
    /// Rooms whose commit did not go through. All that they put out is dropped, until their worker
    /// has dropped them too.
    lost: BTreeSet<BattleId>,
    /// Whether something may have been set aside since that was last counted.
    must_count: bool,
    entropy: Entropy,
}

impl Committer {
    pub(crate) fn new(entropy: Entropy) -> Self {
        Self { lost: BTreeSet::new(), must_count: false, entropy }
    }

    /// Puts the replays of a batch's finished battles together. It comes before `commit`, which can
    /// remove their logs.
    pub(crate) fn prepare(
        &mut self,
        store: &mut dyn Store,
        batch: &mut Outputs,
    ) -> anyhow::Result<()> {
        batch.retain(|(room, output)| match output {
            Output::Abandoned => {
                self.lost.remove(room);
                false
            }
            // On a second try, it is the one that the first put there.
            Output::Gone => true,
            _ => !(self.lost.contains(room) && output.is_from_its_room()),
        });
        for index in (0..batch.len()).rev() {
            let (room, Output::Ended(end, peers)) = &batch[index] else { continue };
            let outputs = match log_before(store, *room, &batch[..index]) {
                Ok(log) => end.outputs(log, peers),
                Err(error) if is_permanent(&error) => vec![Output::Unfit(format!("{error:#}"))],
                Err(error) => return Err(error),
            };
            let room = *room;
            batch.splice(index..=index, outputs.into_iter().map(|output| (room, output)));
        }
        Ok(())
    }

    /// Commits a batch as one group, and then does what else it asks of the store. Only then may
    /// any of it be sent.
    pub(crate) fn commit(
        &mut self,
        store: &mut dyn Store,
        batch: &mut Outputs,
    ) -> anyhow::Result<()> {
        while let Some((room, cause)) = batch.iter().find_map(why_unfit) {
            self.set_room_aside(store, batch, room, cause)?;
        }
        match self.commit_rooms(store, batch, None) {
            Err(error) if is_permanent(&error) => self.commit_one_by_one(store, batch)?,
            other => other?,
        }
        store_chat(store, batch)?;
        self.load(store, batch)?;
        for (room, output) in batch.iter_mut() {
            self.answer(store, *room, output)?;
        }
        if self.must_count {
            let count = store.count_set_aside()?;
            gauge!(names::SET_ASIDE).set(count as f64);
            batch.push((BattleId(0), Output::SetAside(count)));
            self.must_count = false;
        }
        Ok(())
    }

    /// Those of one room, or with `None` of all.
    fn commit_rooms(
        &mut self,
        store: &mut dyn Store,
        batch: &mut Outputs,
        only: Option<BattleId>,
    ) -> anyhow::Result<()> {
        let counts = |room: BattleId| only.is_none_or(|only| only == room);
        let (commits, replays) = (commits_of(batch, counts), replays_of(batch, counts));
        if commits.is_empty() && replays.is_empty() {
            return Ok(());
        }
        let stale: BTreeSet<BattleId> = store.commit(&commits, &replays)?.into_iter().collect();
        // It is no fault that another server, or a player who withdrew, came first to an entry.
        let forestalled: Vec<BattleId> =
            commits.iter().filter(|it| it.takes_entries()).map(|it| it.room).collect();
        batch.retain(|(room, output)| !(counts(*room) && matches!(output, Output::Commit(_))));
        for room in stale {
            if !forestalled.contains(&room) {
                tracing::warn!(battle = %format_args!("{:016x}", room.0), "this room has a new owner");
                counter!(names::STALE).increment(1);
            }
            self.lose(batch, room);
        }
        Ok(())
    }

    fn commit_one_by_one(
        &mut self,
        store: &mut dyn Store,
        batch: &mut Outputs,
    ) -> anyhow::Result<()> {
        for room in batch.iter().map(|(room, _)| *room).collect::<BTreeSet<_>>() {
            let cause = match self.commit_rooms(store, batch, Some(room)) {
                Ok(()) => continue,
                Err(error) if is_permanent(&error) => format!("it cannot be written: {error:#}"),
                Err(error) => return Err(error),
            };
            // Left where it is, it would fail the room again each time that it was opened.
            if let Some(key) = store.refused_holder(&commits_of(batch, |other| other == room))? {
                let damaged = Damaged { subject: Subject::Holder(key), cause: cause.clone() };
                unless_permanent(set_aside(store, &damaged))?;
                self.must_count = true;
                if unless_permanent(store.log(room))?.is_some_and(|log| log.is_empty()) {
                    self.lose(batch, room);
                    continue;
                }
            }
            self.set_room_aside(store, batch, room, cause)?;
        }
        Ok(())
    }

    fn set_room_aside(
        &mut self,
        store: &mut dyn Store,
        batch: &mut Outputs,
        room: BattleId,
        cause: String,
    ) -> anyhow::Result<()> {
        unless_permanent(set_aside(store, &Damaged { subject: Subject::Room(room), cause }))?;
        self.must_count = true;
        self.lose(batch, room);
        Ok(())
    }

    fn lose(&mut self, batch: &mut Outputs, room: BattleId) {
        // A commit that looks stale may have gone through before, and to send a list again does no harm.
        let is_kept = |(other, output): &mut (BattleId, Output)| {
            *other == room && matches!(output, Output::MailChanged(_))
        };
        let kept: Outputs = batch.extract_if(.., is_kept).collect();
        batch.retain(|(other, output)| *other != room || !output.is_from_its_room());
        // It comes first, or the match would be counted as started.
        batch.push((room, Output::Gone));
        batch.extend(kept);
        self.lost.insert(room);
    }

    /// All of a batch's rooms are taken in one call, and under the newest configuration.
    fn load(&mut self, store: &mut dyn Store, batch: &mut Outputs) -> anyhow::Result<()> {
        let asked = batch.iter().filter_map(|(room, output)| match output {
            Output::Load(config) => Some((*room, config)),
            _ => None,
        });
        let (ids, configs): (Vec<BattleId>, Vec<_>) = asked.unzip();
        let Some(config) = configs.last() else { return Ok(()) };
        let mut loaded: BTreeMap<BattleId, Commands> = BTreeMap::new();
        for (room, command) in load_rooms(store, config, &mut self.entropy, &ids)? {
            loaded.entry(room).or_default().push((room, command));
        }
        for (room, output) in batch.iter_mut().filter(|(_, it)| matches!(it, Output::Load(_))) {
            *output = Output::Loaded(loaded.remove(room).unwrap_or_default());
        }
        self.must_count = true;
        Ok(())
    }

    fn answer(
        &mut self,
        store: &mut dyn Store,
        room: BattleId,
        output: &mut Output,
    ) -> anyhow::Result<()> {
        match output {
            Output::Fetched(arrival) => {
                let mut tries = 0;
                let fetched = past_damage(store, |store| {
                    tries += 1;
                    store.fetch_character(&arrival.account)
                });
                self.must_count |= tries > 1;
                match unless_permanent(fetched)? {
                    Some(character) => arrival.character = character,
                    None => {
                        let refused = Arrival { way: Way::Login, ..(**arrival).clone() };
                        *output = Output::Released(Box::new(refused), Some(Reason::SET_ASIDE));
                    }
                }
            }
            Output::Job(job) => {
                job.take().into_iter().for_each(|job| job(store));
                self.must_count = true;
            }
            Output::Log(log @ None) => {
                *log = Some(unless_permanent(store.log(room))?.unwrap_or_default())
            }
            Output::Orphans(rooms) => {
                *rooms = store.orphaned_rooms(ORPHANS_AT_ONCE)?;
                self.must_count = true;
            }
            _ => {}
        }
        Ok(())
    }
}

fn store_chat(store: &mut dyn Store, batch: &Outputs) -> anyhow::Result<()> {
    let lines = batch.iter().filter_map(|(_, output)| match output {
        Output::Chat(chat) if chat.is_stored => Some(&chat.line),
        _ => None,
    });
    let mut lines = lines.peekable();
    if lines.peek().is_some() {
        unless_permanent(
            store.in_transaction(|sql| lines.try_for_each(|line| chat::add(sql, line))),
        )?;
    }
    Ok(())
}

fn unless_permanent<T>(result: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match result {
        Err(error) if is_permanent(&error) => {
            tracing::warn!(error = format!("{error:#}"), "the store refused this for good");
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub(crate) fn commits_of(batch: &Outputs, counts: impl Fn(BattleId) -> bool) -> Vec<&Commit> {
    let commits = batch.iter().filter_map(|(room, output)| match output {
        Output::Commit(commit) if counts(*room) => Some(&**commit),
        _ => None,
    });
    commits.collect()
}

pub(crate) fn replays_of(batch: &Outputs, counts: impl Fn(BattleId) -> bool) -> Vec<NewReplay<'_>> {
    let replays = batch.iter().filter_map(|(room, output)| match output {
        Output::Replay(battle, replay) if counts(*room) => Some((*room, *battle, &**replay)),
        _ => None,
    });
    replays.collect()
}

/// Nothing is committed that could not be loaded again.
fn why_unfit((room, output): &(BattleId, Output)) -> Option<(BattleId, String)> {
    match output {
        Output::Unfit(cause) => Some((*room, cause.clone())),
        Output::Commit(commit) => {
            let state = commit.state.as_ref().map_or(0, String::len) + commit.progress.len();
            let size = state.max(commit.log.len());
            let cause = || format!("its state is over {} MB", MAX_COMMIT_BYTES >> 20);
            (size > MAX_COMMIT_BYTES).then(|| (*room, cause()))
        }
        _ => None,
    }
}

/// A room's log as it will be once these outputs are committed.
fn log_before(
    store: &mut dyn Store,
    room: BattleId,
    earlier: &[(BattleId, Output)],
) -> anyhow::Result<Vec<u8>> {
    let mut log = store.log(room)?;
    for (_, output) in earlier.iter().filter(|(other, _)| *other == room) {
        if let Output::Commit(commit) = output {
            log.truncate(if commit.clears_log { 0 } else { log.len() });
            log.extend_from_slice(&commit.log);
        }
    }
    Ok(log)
}

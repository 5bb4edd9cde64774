//! The replays that he has, and the one that he is watching.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use wego_content::replay::Replay;
use wego_protocol::BattleId;

use super::id::HexId;
use super::shapes::{self, Ending, KeptReplays, ReplayNote};
use super::{Failure, Viewer};
use crate::{KeptReplay, Replays};

/// The largest replay that an event carries.
const MAX_SENT_BYTES: usize = 16 << 20;

pub(super) struct Shelf {
    /// `None` without a profile.
    replays: Option<Replays>,
    /// He is a stranger to this machine: he keeps his own replays, and can name none of its files.
    is_hosted: bool,
    /// False while a gateway has no room for another viewer.
    pub(super) may_open: bool,
    open: Option<Box<(Viewer, shapes::Replay)>>,
}

impl Shelf {
    pub(super) fn new(profile: Option<&Path>, is_hosted: bool) -> Self {
        Self { replays: profile.map(Replays::in_profile), is_hosted, may_open: true, open: None }
    }

    /// Notes in the ending whether it is kept, and returns it as its event has it.
    pub(super) fn keep(&self, ending: &mut Ending, replay: &[u8]) -> Option<String> {
        let Ending { battle, place, players, result, summary, rounds, .. } = ending.clone();
        let (place, result, summary) = (Some(place), Some(result), Some(summary));
        let note = serde_json::json!(ReplayNote { place, players, result, summary, rounds });
        let replays = self.replays.as_ref().filter(|_| !replay.is_empty());
        let is_saved =
            replays.is_some_and(|it| it.keep(battle.0, replay, &note.to_string()).is_ok());
        let is_sent = (1..=MAX_SENT_BYTES).contains(&replay.len());
        ending.replay = is_saved || self.is_hosted && is_sent;
        is_sent.then(|| BASE64_STANDARD.encode(replay))
    }

    /// For one from the server's history. A note that he has already is kept.
    pub(super) fn keep_fetched(&self, battle: BattleId, replay: &[u8]) -> Option<String> {
        if let Some(replays) = &self.replays {
            // He has it in the event all the same.
            replays.keep(battle, replay, &replays.note(battle).unwrap_or_default()).ok();
        }
        Some(BASE64_STANDARD.encode(replay))
    }

    pub(super) fn list(&self) -> Result<KeptReplays, Failure> {
        let mut listed = Vec::new();
        if let Some(replays) = &self.replays {
            let all = replays.list().map_err(|error| {
                Failure::new("bad_replay", format_args!("the replays cannot be listed: {error}"))
            })?;
            listed.extend(all.iter().take(Replays::MAX_COUNT).map(|kept| entry(replays, kept)));
        }
        Ok(KeptReplays { replays: listed, limit: Replays::MAX_COUNT })
    }

    /// It takes one of the three.
    pub(super) fn open(
        &mut self,
        battle: Option<HexId>,
        file: Option<String>,
        path: Option<PathBuf>,
    ) -> Result<(), Failure> {
        let viewer = match (battle, file, path) {
            _ if !self.may_open => {
                return Err(Failure::new(
                    "busy",
                    "too many watch replays here, so try again later",
                ));
            }
            (Some(HexId(battle)), None, None) => {
                let path = self.replays.as_ref().map(|replays| replays.path(battle));
                let missing = || Failure::new("unknown_replay", "no replay of that battle is kept");
                Viewer::open(&path.filter(|path| path.exists()).ok_or_else(missing)?)?
            }
            (None, Some(file), None) => {
                let bytes = BASE64_STANDARD.decode(file.trim()).map_err(|why| {
                    Failure::malformed(format_args!("replay_file: it is not base64: {why}"))
                })?;
                Viewer::of_bytes(&bytes, self.is_hosted)?
            }
            (None, None, Some(_)) if self.is_hosted => {
                return Err(Failure::malformed("path: a gateway opens no files; give replay_file"));
            }
            (None, None, Some(path)) => Viewer::open(&path)?,
            _ => return Err(Failure::malformed("give one of battle, replay_file and path")),
        };
        let described = viewer.describe();
        let described = shapes::Replay { battle: battle.or(described.battle), ..described };
        self.open = Some(Box::new((viewer, described)));
        Ok(())
    }

    pub(super) fn close(&mut self) {
        self.open = None;
    }

    pub(super) fn viewer(&mut self) -> Option<&mut Viewer> {
        self.open.as_mut().map(|open| &mut open.0)
    }

    pub(super) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// The state's `replay`.
    pub(super) fn describe(&self) -> Option<shapes::Replay> {
        self.open.as_ref().map(|open| open.1.clone())
    }
}

fn entry(replays: &Replays, kept: &KeptReplay) -> shapes::KeptReplay {
    let note = replays.note(kept.battle).and_then(|note| serde_json::from_str(&note).ok());
    let from_its_header = || {
        let header = Replay::open(&replays.path(kept.battle)).ok()?.header;
        let players = header.players.into_iter().map(|player| player.name).collect();
        Some(ReplayNote { place: Some(header.mode), players, ..ReplayNote::default() })
    };
    shapes::KeptReplay {
        battle: HexId(kept.battle),
        saved: kept.saved.duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs()),
        note: note.or_else(from_its_header).unwrap_or_default(),
    }
}

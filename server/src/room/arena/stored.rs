//! An arena as the store has it.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use anyhow::{bail, ensure};
use flate2::bufread::GzDecoder;
use serde::{Deserialize, Serialize};
use wego_content::game::Terms;
use wego_content::gzip;
use wego_content::replay::{Header, Replay};
use wego_protocol::{Seat, Strength};
use wego_sim::{Map, Rules, Snapshot};

use super::attendance::Attendance;
use super::mail::SavedMail;
use super::progress;
use super::record::{Origin, Tallies};
use crate::room::core::RoomCore;
use crate::room::last_result::LastResult;
use crate::room::rounds::BetweenRounds;
use crate::room::{Lane, MailClock};
use crate::store::CommitCounter;
use crate::store::shared::erasure::DELETED_NAME;

/// By seat: the account, and whether it still has the seat.
type Accounts = Vec<(Arc<str>, bool)>;

/// The part of its state that seldom changes. The rules, map, seed and players are at the head of the
/// room's log, and what each round changes is its [`progress`].
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedArena {
    accounts: Accounts,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) yet_to_come: Vec<Seat>,
    #[serde(default, skip_serializing_if = "Attendance::is_empty")]
    pub(super) attendance: Box<Attendance>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_untimed: bool,
    /// Of the computers that do not play at the usual one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    strengths: Vec<(Seat, Strength)>,
    #[serde(default, skip_serializing_if = "Terms::are_usual")]
    pub(crate) terms: Terms,
    #[serde(default)]
    pub(super) origin: Origin,
    /// Those who have given leave to watch their side.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(super) allowing: BTreeSet<Seat>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) mail: Option<SavedMail>,

    // The first release stored these three here, and no progress.
    #[serde(default, skip_serializing)]
    snapshot: Option<Box<Snapshot>>,
    #[serde(default, skip_serializing)]
    resigned: Vec<Seat>,
    #[serde(default, skip_serializing)]
    last_results: Vec<(Seat, LastResult)>,
}

impl SavedArena {
    /// With nobody allowing spectators, and nothing of mail.
    pub(super) fn of(
        room: &RoomCore,
        (terms, origin): (Terms, &Origin),
        yet_to_come: &[Seat],
        attendance: &Attendance,
    ) -> Self {
        let players = room.players.all();
        let (allowing, mail, snapshot, resigned, last_results) = Default::default();
        Self {
            accounts: players
                .map(|player| (player.account().clone(), player.is_seated()))
                .collect(),
            yet_to_come: yet_to_come.to_vec(),
            attendance: Box::new(attendance.clone()),
            is_untimed: room.settings.is_untimed,
            strengths: room
                .players
                .all()
                .filter_map(|it| Some((it.seat(), it.strength()?)))
                .filter(|(_, it)| *it != Strength::default())
                .collect(),
            terms,
            origin: origin.clone(),
            allowing,
            mail,
            snapshot,
            resigned,
            last_results,
        }
    }

    pub(super) fn accounts(&self) -> &Accounts {
        &self.accounts
    }

    pub(super) fn strength_of(&self, seat: Seat) -> Strength {
        self.strengths.iter().find(|(his, _)| *his == seat).map(|(_, it)| *it).unwrap_or_default()
    }

    fn take_old_progress(&mut self) -> Option<(Snapshot, BetweenRounds, Tallies)> {
        let (resigned, last_results) = (take(&mut self.resigned), take(&mut self.last_results));
        let between = BetweenRounds { resigned, last_results, ..BetweenRounds::default() };
        Some((*self.snapshot.take()?, between, Tallies::new()))
    }

    pub(crate) fn is_by_mail(&self) -> bool {
        self.mail.is_some()
    }

    /// All who have had a seat in it.
    pub(crate) fn people(&self) -> Vec<Arc<str>> {
        self.accounts
            .iter()
            .map(|(account, _)| account.clone())
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// The accounts that still have a seat in it.
    pub(crate) fn seats(&self) -> Vec<(Arc<str>, Seat)> {
        let seated = self.accounts.iter().zip(0..).filter(|((_, seated), _)| *seated);
        seated.map(|((account, _), seat)| (account.clone(), Seat(seat))).collect()
    }
}

/// All that is needed to resume an arena.
pub(crate) struct StoredArena {
    pub(super) commits: CommitCounter,
    pub(crate) saved: SavedArena,
    pub(crate) header: Header,
    pub(super) rules_json: Arc<str>,
    pub(super) snapshot: Snapshot,
    pub(super) between: BetweenRounds,
    pub(super) tallies: Tallies,
    /// Whether it was stored as the first release did.
    pub(super) is_outdated: bool,
    /// The hub fills it in for a match by mail.
    pub(crate) mail_clock: Option<MailClock>,
}

/// The rules and maps of the arenas that are being loaded, so that equal ones are held once.
#[derive(Default)]
pub(in crate::room) struct SharedParts {
    rules: Vec<(Arc<Rules>, Arc<str>)>,
    maps: Vec<Arc<Map>>,
}

impl SharedParts {
    /// With their JSON.
    fn rules(&mut self, rules: &Arc<Rules>) -> (Arc<Rules>, Arc<str>) {
        let json = serde_json::json!(rules).to_string();
        let known = self.rules.iter().find(|(_, known)| **known == json).cloned();
        known.unwrap_or_else(|| {
            let new = (rules.clone(), Arc::from(json));
            self.rules.push(new.clone());
            new
        })
    }

    fn map(&mut self, map: &Arc<Map>) -> Arc<Map> {
        self.maps.iter().find(|known| *known == map).cloned().unwrap_or_else(|| {
            self.maps.push(map.clone());
            map.clone()
        })
    }
}

impl StoredArena {
    pub(in crate::room) fn new(
        commits: CommitCounter,
        mut saved: SavedArena,
        (log, progress): (&[u8], &[u8]),
        shared: &mut SharedParts,
    ) -> anyhow::Result<Self> {
        let name = format!("the stored battle {:016x}", commits.room.0);
        let mut header = Replay::read(&name, log)?.header;
        ensure!(header.players.len() == saved.accounts.len(), "its state and its log do not agree");
        let is_outdated = progress.is_empty();
        let (snapshot, between, tallies) = match saved.take_old_progress() {
            Some(old) if progress.is_empty() => old,
            Some(_) => bail!("its state is older than its log"),
            None => progress::read(commits.room, &header.setup, progress)?,
        };
        let (rules, rules_json) = shared.rules(&header.setup.rules);
        (header.setup.rules, header.setup.map) = (rules, shared.map(&header.setup.map));
        Ok(Self {
            commits,
            saved,
            header,
            rules_json,
            snapshot,
            between,
            tallies,
            is_outdated,
            mail_clock: None,
        })
    }

    /// Blanks each account that is not among these, since it has been deleted. Says whether the log
    /// still has the name of any.
    pub(in crate::room) fn keep_only(&mut self, members: &[String]) -> bool {
        let mut was_named = false;
        for ((account, _), player) in self.saved.accounts.iter_mut().zip(&mut self.header.players) {
            if !player.computer && members.iter().all(|member| **member != **account) {
                *account = Arc::default();
                was_named |=
                    std::mem::replace(&mut player.name, DELETED_NAME.into()) != DELETED_NAME;
            }
        }
        was_named
    }

    /// The start of its log, with the players as they are called now.
    pub(in crate::room) fn with_names(&self, mut log: &[u8]) -> anyhow::Result<Vec<u8>> {
        // Each line is a gzip member, so this leaves `log` at the second.
        let line = std::io::read_to_string(GzDecoder::new(&mut log))?;
        let mut header: Header = serde_json::from_str(&line)?;
        header.players.clone_from(&self.header.players);
        let mut renamed = Vec::new();
        gzip::pack(&mut renamed, format!("{}\n", serde_json::to_string(&header)?).as_bytes());
        renamed.extend_from_slice(log);
        Ok(renamed)
    }

    pub(in crate::room) fn lane(&self) -> Lane {
        let Header { setup, players, .. } = &self.header;
        Lane::of(&setup.map, setup.soldiers.len(), players.iter().any(|player| player.computer))
    }
}

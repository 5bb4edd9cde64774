//! The server's settings that rooms go by.

use wego_content::game::Terms;
use wego_protocol::net::{Moment, Rate};

use crate::settings::{Config, RoundTimes, Settings};

#[derive(Clone, Copy)]
pub(crate) struct RoomSettings {
    pub(super) times: RoundTimes,
    /// Planning lasts as long as a room may be left standing, and players are shown no timer.
    pub(super) is_untimed: bool,
    /// Rounds wait for those who are not connected.
    pub(super) is_by_mail: bool,
    pub(super) stores_chat: bool,
    pub(super) search_nodes: Rate,
    /// How long a client can take to notice that its server has restarted, and to come back.
    return_ms: u32,
    /// Milliseconds since 1970 when the steady clock read zero.
    date_at_zero: u64,
    /// What the world's timers are divided by.
    speed: u32,
    /// Whether other servers go by the seats that its rooms commit.
    pub(super) shares_store: bool,
    /// In the past, unless most players cannot reach this server. Until then they are waited for.
    cut_off_until: Moment,
    /// When its worker last learned of an outage.
    pub(super) last_outage: Option<Moment>,
}

impl RoomSettings {
    pub(crate) fn of(settings: &Settings, date_at_zero: u64) -> Self {
        Self {
            times: settings.round,
            is_untimed: false,
            is_by_mail: false,
            stores_chat: settings.retention.chat_days > 0,
            search_nodes: settings.limits.search_nodes,
            return_ms: settings.net.timeout_ms,
            date_at_zero,
            speed: settings.speed(),
            shares_store: !settings.database.is_empty(),
            cut_off_until: Moment(0),
            last_outage: None,
        }
    }

    /// The same clock, with the settings of a configuration that may have been reloaded.
    pub(super) fn under(self, config: &Config) -> Self {
        Self { cut_off_until: self.cut_off_until, ..Self::of(&config.settings, self.date_at_zero) }
    }

    /// With a mode's own pace.
    pub(super) fn on_terms(self, terms: &Terms) -> Self {
        let own = |ms: Option<u32>, usual: u32| ms.map_or(usual, |ms| ms.div_ceil(self.speed));
        let times = RoundTimes {
            planning_ms: own(terms.planning_ms, self.times.planning_ms),
            playback_ms: if terms.await_absent {
                0
            } else {
                own(terms.playback_ms, self.times.playback_ms)
            },
            forfeit_ms: own(terms.forfeit_ms, self.times.forfeit_ms),
            ..self.times
        };
        Self { times, is_by_mail: terms.await_absent, ..self }
    }

    /// A match by mail always has one.
    pub(super) fn with_timer(self, timer: bool) -> Self {
        let timer = timer || self.is_by_mail;
        let planning_ms = if timer { self.times.planning_ms } else { self.times.untimed_ms };
        Self { times: RoundTimes { planning_ms, ..self.times }, is_untimed: !timer, ..self }
    }

    pub(super) fn set_cut_off_until(&mut self, until: Moment) {
        self.cut_off_until = until;
    }

    /// From when a player's time counts: now, or when the wait for those who are cut off ends.
    pub(super) fn counted_from(&self, now: Moment) -> Moment {
        now.max(self.cut_off_until)
    }

    /// The deadline that gives everyone a whole planning phase once he is back.
    pub(super) fn deadline_after_outage(&self, now: Moment) -> Moment {
        self.counted_from(now + self.return_ms.into()) + self.times.planning_ms.into()
    }

    /// From when one who has not come back counts as away. An untimed phase is not waited out.
    pub(super) fn missed_after_outage(&self, now: Moment) -> Moment {
        match self.is_untimed {
            true => now + self.return_ms.into(),
            false => self.deadline_after_outage(now),
        }
    }

    /// In milliseconds since 1970. What runs on while the server is down goes by dates.
    pub(super) fn date(&self, now: Moment) -> u64 {
        self.date_at_zero + now.0
    }

    pub(super) fn moment_of(&self, date: u64) -> Moment {
        Moment(date.saturating_sub(self.date_at_zero))
    }

    /// How long one of the world's timers really runs: less in test mode.
    pub(super) fn scaled(&self, timer_ms: u64) -> u64 {
        timer_ms / u64::from(self.speed)
    }
}

//! A seeded bad network.

use std::collections::BTreeMap;

use wego_protocol::net::{Entropy, Moment, Path};

/// Chances are in thousandths, for each packet.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weather {
    pub(super) loss: u64,
    /// That all packets are lost for up to half a second.
    pub(super) bursts: u64,
    pub(super) duplication: u64,
    pub(super) damage: u64,
    pub(super) delay_ms: u64,
    /// Up to this much more, which reorders packets.
    pub(super) jitter_ms: u64,
}

pub(super) struct Flight {
    pub(super) inbound: bool,
    pub(super) path: Path,
    pub(super) packet: Vec<u8>,
}

pub(super) struct Network {
    pub(super) weather: Weather,
    pub(super) dice: Entropy,
    burst_ends: Moment,
    /// How many packets it has carried.
    pub(super) sent: u64,
    flying: BTreeMap<(Moment, u64), Flight>,
}

impl Network {
    pub(super) fn new(seed: u64) -> Self {
        let weather = Weather { delay_ms: 10, ..Weather::default() };
        Self {
            weather,
            dice: Entropy::seeded(seed),
            burst_ends: Moment(0),
            sent: 0,
            flying: BTreeMap::new(),
        }
    }

    pub(super) fn send(&mut self, now: Moment, inbound: bool, path: Path, packet: &[u8]) {
        let weather = self.weather;
        if self.happens(weather.bursts) {
            self.burst_ends = now + self.dice.below(500);
        }
        for _ in 0..1 + u64::from(self.happens(weather.duplication)) {
            if self.happens(weather.loss) || now < self.burst_ends {
                continue;
            }
            let mut packet = packet.to_vec();
            if self.happens(weather.damage) {
                let at = self.dice.below(packet.len() as u64) as usize;
                if self.happens(200) {
                    packet.truncate(at)
                } else {
                    packet[at] ^= 1 << self.dice.below(8)
                }
            }
            // Now and then one turns up very late.
            let spread = if weather.jitter_ms > 0 && self.happens(5) {
                20_000
            } else {
                weather.jitter_ms + 1
            };
            self.sent += 1;
            self.flying.insert(
                (now + weather.delay_ms + self.dice.below(spread), self.sent),
                Flight { inbound, path, packet },
            );
        }
    }

    pub(super) fn next_arrival(&self) -> Moment {
        self.flying.keys().next().map_or(Moment::NEVER, |(due, _)| *due)
    }

    pub(super) fn arrived(&mut self, now: Moment) -> Option<Flight> {
        self.flying.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }

    fn happens(&mut self, chance: u64) -> bool {
        self.dice.below(1000) < chance
    }
}

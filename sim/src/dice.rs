//! Every roll, keyed by what it is for.

use std::fmt;
use std::str::FromStr;

use rand_chacha::ChaCha20Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use serde::{Deserialize, Serialize};
use wego_protocol::{Millis, SoldierId};

/// What all of a battle's rolls follow from. It is written as 64 hex digits.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Seed(pub [u8; 32]);

impl From<u64> for Seed {
    fn from(number: u64) -> Self {
        let mut bytes = [0; 32];
        bytes[..8].copy_from_slice(&number.to_le_bytes());
        Self(bytes)
    }
}

impl FromStr for Seed {
    type Err = &'static str;

    /// Reads 64 hex digits, or a whole number.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 32];
        match hex::decode_to_slice(text, &mut bytes) {
            Ok(()) => Ok(Self(bytes)),
            Err(_) => text
                .parse::<u64>()
                .map(Self::from)
                .or(Err("a seed is a whole number or 64 hex digits")),
        }
    }
}

impl TryFrom<String> for Seed {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Seed> for String {
    fn from(seed: Seed) -> Self {
        hex::encode(seed.0)
    }
}

// Not derived, so that no log can show a running battle's seed.
impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Place = 1,
    Shot = 2,
    Blast = 3,
    SoldierId = 4,
    ItemId = 5,
    Tactics = 6,
    Objective = 7,
}

/// One round's rolls.
#[derive(Clone, Copy)]
pub(crate) struct Dice {
    pub(crate) seed: Seed,
    pub(crate) round: u32,
}

impl Dice {
    /// The rolls of one act. They are keyed by its moment, not by a count of earlier rolls, since
    /// a count would tell of shots that were fired out of sight.
    pub(crate) fn rolls(
        self,
        purpose: Purpose,
        soldier: SoldierId,
        ms: Millis,
        index: u32,
    ) -> Rolls {
        const WORDS_PER_BLOCK: u128 = 16;
        let mut stream = ChaCha20Rng::from_seed(self.seed.0);
        stream.set_stream(u64::from(self.round) << 32 | u64::from(soldier.0));
        // Four bits of purpose, 32 of time, 26 of index, and four blocks for each act.
        let block =
            (purpose as u64) << 60 | u64::from(ms.0) << 28 | u64::from(index & 0x3ff_ffff) << 2;
        stream.set_word_pos(u128::from(block) * WORDS_PER_BLOCK);
        Rolls(stream)
    }
}

pub(crate) struct Rolls(ChaCha20Rng);

impl Rolls {
    pub(crate) fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 up to `bound`, which it never reaches.
    pub(crate) fn below(&mut self, bound: u32) -> u32 {
        ((u128::from(self.word()) * u128::from(bound)) >> 64) as u32
    }

    /// Whether a chance, in ten-thousandths, comes up.
    pub(crate) fn passes(&mut self, chance: u32) -> bool {
        self.below(10_000) < chance
    }

    pub(crate) fn weighted(&mut self, weights: &[u32]) -> usize {
        let roll = self.below(weights.iter().sum());
        let mut sum = 0;
        let passed = |weight: &&u32| {
            sum += **weight;
            sum <= roll
        };
        weights.iter().take_while(passed).count()
    }
}

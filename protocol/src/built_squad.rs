//! A squad that a player builds, as it is spelt in place of a squad's name.

use std::fmt;
use std::str::FromStr;

use crate::Reason;
use crate::limits::MAX_SQUAD;

/// A squad of classes and items. Its text goes wherever a request takes a squad's name.
///
/// ```
/// use wego_protocol::BuiltSquad;
///
/// let squad: BuiltSquad = "scout + carbine + smoke; medic".parse()?;
/// assert_eq!(squad.hires[0].items, ["carbine", "smoke"]);
/// assert_eq!(squad.to_string(), "scout+carbine+smoke;medic");
/// # Ok::<(), wego_protocol::Reason>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuiltSquad {
    /// Its soldiers.
    pub hires: Vec<Hire>,
}

/// One soldier of a [`BuiltSquad`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hire {
    /// The name of his class.
    pub class: String,
    /// The names of what is bought for him.
    pub items: Vec<String>,
}

impl BuiltSquad {
    /// How many items can be bought for one soldier.
    pub const MAX_ITEMS: usize = 16;
}

impl FromStr for BuiltSquad {
    type Err = Reason;

    fn from_str(text: &str) -> Result<Self, Reason> {
        let hire = |soldier: &str| {
            let mut words = soldier.split('+').map(|word| word.trim().to_lowercase());
            let (class, items) = (words.next().unwrap_or_default(), Vec::from_iter(words));
            match items.len() {
                _ if class.is_empty() || items.iter().any(String::is_empty) => {
                    Err(Reason::UNKNOWN_SQUAD)
                }
                0..=Self::MAX_ITEMS => Ok(Hire { class, items }),
                _ => Err(Reason::TOO_LARGE),
            }
        };
        let hires: Vec<Hire> =
            text.trim().trim_end_matches(';').split(';').map(hire).collect::<Result<_, _>>()?;
        if hires.len() > MAX_SQUAD { Err(Reason::TOO_LARGE) } else { Ok(Self { hires }) }
    }
}

impl fmt::Display for BuiltSquad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell =
            |hire: &Hire| [std::slice::from_ref(&hire.class), &hire.items].concat().join("+");
        f.write_str(&self.hires.iter().map(spell).collect::<Vec<_>>().join(";"))
    }
}

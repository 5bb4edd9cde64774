//! Ways to score and to win. The stock ones are written on the same trait as a studio's own.

mod contest;
mod kinds;
mod situation;
mod stock;
mod tally;

pub(crate) use contest::Contest;
pub use contest::{Assignment, ScoresShown};
pub use kinds::ObjectiveKinds;
pub use situation::Situation;
pub use tally::{Tally, Verdict};

use wego_protocol::Goal;

use crate::{Fact, Mistake};

/// One way for one team to score, win or lose.
///
/// An objective is read from its table in a mode by serde, and never changes. What it must remember
/// goes into its [`Tally`], which is stored with the battle. To keep battles exact it must go by its
/// arguments alone: no clock, file, float or `HashMap`, and no dice but [`Situation::roll`].
///
/// ```
/// use serde::Deserialize;
/// use wego_protocol::{Ending, Goal, Task};
/// use wego_sim::{Fact, Happening, Objective, ObjectiveKinds, Situation, Tally, Verdict};
///
/// /// Wins by drawing first blood.
/// #[derive(Deserialize)]
/// struct FirstBlood {}
///
/// impl Objective for FirstBlood {
///     fn describe(&self, _: &Situation<'_>, _: &Tally) -> Goal {
///         Goal::new(Task::FIGHT, "Wound an enemy")
///     }
///
///     fn judge(&self, now: &Situation<'_>, facts: &[Fact], _: &mut Tally) -> Verdict {
///         let is_wound = |fact: &&Fact| matches!(fact.what, Happening::Struck { damage: 1.., .. });
///         let mut wounded = facts.iter().filter(is_wound).filter_map(|it| now.soldier(it.soldier?));
///         Verdict::achieved_if(wounded.any(|his| his.team != now.team()), Ending::OBJECTIVE)
///     }
/// }
///
/// let kinds = ObjectiveKinds::default().with::<FirstBlood>("first-blood");
/// assert!(kinds.names().any(|name| name == "first-blood"));
/// ```
pub trait Objective: Send + Sync + 'static {
    /// Whether its settings fit the battle as it starts. `wego-server check` asks this for each map
    /// and squad of a mode, and reports a mistake at its key.
    fn check(&self, _start: &Situation<'_>) -> Result<(), Mistake> {
        Ok(())
    }

    /// What players are told of it, and what the computer plays for. It is asked anew after each round.
    ///
    /// All that it returns is public, unless the mode makes the objective a secret of its team. So
    /// it must tell nothing that players are to find out by sight.
    fn describe(&self, now: &Situation<'_>, tally: &Tally) -> Goal;

    /// Looks at a round that has just been played, and gives points. `facts` are all that happened
    /// in it, in order of time.
    fn judge(&self, now: &Situation<'_>, facts: &[Fact], tally: &mut Tally) -> Verdict;

    /// Whether rounds without damage may end a battle that has this objective.
    fn allows_a_quiet_end(&self) -> bool {
        false
    }
}

//! Plays a replay again, and compares.

use wego_protocol::{Ending, Millis, Outcome, Seat};
use wego_sim::{Battle, Fact, Round};

use super::{Entry, PlayedRound, Replay, TravelBatch};
use crate::Problem;

/// Plays a replay again. Returns the number of rounds and the outcome, or else the first difference.
///
/// ```
/// use wego_content::replay::{Replay, verify};
///
/// let mut replay = Replay::open("tests/replays/format-1.replay".as_ref())?;
/// if replay.header.sim_version == wego_sim::VERSION {
///     let (rounds, outcome) = verify(&mut replay)?;
///     assert!(rounds > 1 && outcome.winner.is_some());
/// }
/// # Ok::<(), wego_content::Problem>(())
/// ```
pub fn verify(replay: &mut Replay<'_>) -> Result<(u32, Outcome), Problem> {
    let recorded = replay.header.sim_version;
    if recorded != wego_sim::VERSION {
        let ours = wego_sim::VERSION;
        return Err(replay.problem(format_args!(
            "it was played by simulation version {recorded}, and this build has version {ours}"
        )));
    }
    let mut battle = Battle::new(&replay.header.setup)
        .map_err(|error| replay.problem(format_args!("the battle cannot start: {error}")))?;
    loop {
        match replay.next_entry()? {
            Entry::Round(round) => {
                let number = battle.round();
                play(&mut battle, &round).map_err(|difference| {
                    replay.problem(format_args!("round {number}: {difference}"))
                })?;
            }
            Entry::Travel(batch) => travel(&mut battle, &batch),
            Entry::Outcome(outcome) => {
                let expected = battle.outcome().unwrap_or(match outcome.ending {
                    // The server decides these between rounds.
                    Ending::NO_SHOW if battle.round() <= 1 => outcome,
                    Ending::ABANDONED | Ending::CANCELLED => Outcome { winner: None, ..outcome },
                    _ => Outcome { ending: Ending::ABORTED, winner: None },
                });
                if outcome != expected {
                    let [recorded, replayed] =
                        [outcome, expected].map(|outcome| serde_json::json!(outcome));
                    return Err(replay.problem(format_args!(
                        "the outcome is recorded as {recorded}, and replays as {replayed}"
                    )));
                }
                return Ok((battle.round().saturating_sub(1), outcome));
            }
        }
    }
}

/// Plays a recorded batch of travel. It has no events to compare, but it repeats a panic.
pub fn travel(battle: &mut Battle, batch: &TravelBatch) {
    battle.pass(batch.until, &batch.changes);
    for queue in &batch.orders {
        let mut nodes = battle.rules().movement.search_nodes;
        battle.command(Seat(queue.soldier.0), queue.soldier, &queue.orders, &mut nodes).ok();
    }
}

/// Plays one recorded round. It fails with the first difference.
pub fn play(battle: &mut Battle, recorded: &PlayedRound) -> Result<Round, String> {
    if battle.outcome().is_some() {
        return Err("the battle was already over".into());
    } else if recorded.number != battle.round() {
        return Err(format!("the replay has round {} here", recorded.number));
    }
    recorded.resigned.iter().for_each(|seat| battle.resign(*seat));
    if let Some(changes) = &recorded.changes {
        battle.pass(Millis(0), changes);
    }
    let mut plans = Vec::new();
    for (index, entry) in recorded.plans.iter().enumerate() {
        if recorded.plans[..index].iter().any(|other| other.seat == entry.seat) {
            return Err(format!("seat {} has two plans", entry.seat));
        }
        let checked =
            battle.check(entry.seat, &entry.plan, &mut { battle.rules().movement.search_nodes });
        plans.push(
            checked.map_err(|refusal| {
                format!("the plan of seat {} is refused: {refusal}", entry.seat)
            })?,
        );
    }
    let round = battle.resolve(plans);
    let facts = &round.facts;
    let show = |fact: Option<&Fact>| {
        fact.map_or_else(|| "nothing".to_owned(), |fact| serde_json::json!(fact).to_string())
    };
    match (0..facts.len().max(recorded.events.len()))
        .find(|index| facts.get(*index) != recorded.events.get(*index))
    {
        Some(index) => Err(format!(
            "event {} is recorded as {}, and replays as {}",
            index + 1,
            show(recorded.events.get(index)),
            show(facts.get(index))
        )),
        None => Ok(round),
    }
}

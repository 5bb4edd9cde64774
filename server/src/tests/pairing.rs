//! 10,000 players queue for a week by the server's own pairing and ratings, and then first come,
//! first served. `--nocapture` prints the table of `docs/performance.md`.

use std::collections::BTreeSet;
use std::sync::Arc;

use wego_content::game::Mode;
use wego_protocol::net::Entropy;

use super::stage::{config, host_of_modes};
use crate::hub::pairing::{Seeker, Ticket, pair};
use crate::rating::{Rating, rate};

const PLAYERS: usize = 10_000;
const DAY_MS: u64 = 86_400_000;
const BATTLE_MS: u64 = 600_000;

#[derive(Default)]
struct Figures {
    /// How often the better player would win, in thousandths.
    chances: Vec<u64>,
    rating_gaps: Vec<u64>,
    waits_ms: Vec<u64>,
}

fn fraction(dice: &mut Entropy) -> f64 {
    (dice.below(1 << 32) as f64 + 0.5) / (1_u64 << 32) as f64
}

fn percentile(values: &mut [u64], percent: usize) -> u64 {
    values.sort_unstable();
    values[values.len() * percent / 100]
}

/// Each plays about four battles a day, at random times. Only the last day is measured.
fn simulate(mode: &Arc<Mode>, days: u64) -> Figures {
    let mut dice = Entropy::seeded(1);
    // On Elo's scale, where 400 points make odds of ten to one.
    let skills: Vec<f64> = (0..PLAYERS)
        .map(|_| 200.0 * ((0..12).map(|_| fraction(&mut dice)).sum::<f64>() - 6.0))
        .collect();
    let pause = |dice: &mut Entropy| (-fraction(dice).ln() * (DAY_MS / 4) as f64) as u64;
    let mut arrivals: BTreeSet<(u64, usize)> =
        (0..PLAYERS).map(|player| (pause(&mut dice), player)).collect();
    let (mut ratings, mut figures) = (vec![Rating::NEWCOMER; PLAYERS], Figures::default());
    let (mut queue, mut now) = (Vec::<(usize, Ticket)>::new(), 0);
    while now < days * DAY_MS {
        // As in the server: at each arrival, and each second.
        let next = arrivals.first().map_or(u64::MAX, |(at, _)| *at);
        now = if queue.len() > 1 { next.min(now + 1000) } else { next };
        if let Some((_, player)) = (next == now).then(|| arrivals.pop_first()).flatten() {
            let rating = if mode.terms.rated { ratings[player].shown() } else { 0 };
            let seeker = Seeker {
                account: player.to_string().into(),
                squad: String::new(),
                team: None,
                rating,
            };
            queue.push((player, Ticket { members: vec![seeker], since_ms: now }));
        }
        let pairings = pair(mode, &Vec::from_iter(queue.iter().map(|(_, ticket)| ticket)), now, 1);
        let mut taken = Vec::new();
        for pairing in pairings {
            let [one, other] = [0, 1].map(|it| queue[pairing.tickets[it]].0);
            let chance = 1.0 / (1.0 + 10_f64.powf((skills[other] - skills[one]) / 400.0));
            if now >= (days - 1) * DAY_MS {
                figures.chances.push((chance.max(1.0 - chance) * 1000.0) as u64);
                figures
                    .rating_gaps
                    .push(ratings[one].shown().abs_diff(ratings[other].shown()).into());
                figures
                    .waits_ms
                    .extend(pairing.tickets.iter().map(|it| now - queue[*it].1.since_ms));
            }
            let rank = if fraction(&mut dice) < chance { 1 } else { 3 };
            let after = rate(&[(vec![ratings[one]], rank), (vec![ratings[other]], 2)]);
            (ratings[one], ratings[other]) = (after[0][0], after[1][0]);
            arrivals
                .extend([one, other].map(|player| (now + BATTLE_MS + pause(&mut dice), player)));
            taken.extend([one, other]);
        }
        queue.retain(|(player, _)| !taken.contains(player));
    }
    figures
}

#[test]
#[ignore = "takes a minute unless it is optimised"]
fn pairing_by_rating_makes_closer_matches_for_a_short_wait() {
    let config =
        config(Some(host_of_modes(&[("ranked", "rated = true"), ("unranked", "")]).path()), &[]);
    let [by_rating, first_come] = ["ranked", "unranked"].map(|name| {
        let Figures { mut chances, mut rating_gaps, mut waits_ms } = simulate(config.game.modes.get(name).unwrap(), 7);
        let lopsided = chances.iter().filter(|chance| **chance >= 800).count() * 100 / chances.len();
        let (chance, gap) = (percentile(&mut chances, 50), percentile(&mut rating_gaps, 50));
        let waits = [50, 95, 99].map(|percent| percentile(&mut waits_ms, percent));
        println!("{name}: {} battles, gap {gap}, favourite wins {chance} in 1,000, {lopsided}% lopsided, waits {waits:?} ms", chances.len());
        (chance, lopsided, waits[1])
    });
    assert!(
        by_rating.0 + 80 < first_come.0 && by_rating.1 * 3 < first_come.1 && by_rating.2 < 30_000
    );
}

//! Draws the order that breaks this round's ties.

use wego_protocol::Millis;

use crate::components::{Identity, Rank};
use crate::dice::{Dice, Purpose};
use crate::field::Field;

/// Each soldier draws alone, so who else is in the battle never changes the order of two.
pub(crate) fn run(field: &mut Field, dice: Dice) {
    field.dice = Some(dice);
    for (who, rank) in field.world.query_mut::<(&Identity, &mut Rank)>() {
        *rank = Rank(dice.rolls(Purpose::Place, who.id, Millis(0), 0).word());
    }
}

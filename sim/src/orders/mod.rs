//! What each order costs, needs and does. Planning, the timeline and tactics all ask here.
//!
//! An order is a type that implements [`OrderKind`], named in the list below. Only a move is
//! apart, in [`moves`], because it carries a route.

mod cursor;
mod deploy;
mod door;
mod engage;
mod exit;
mod gear;
mod kind;
mod medicate;
pub(crate) mod moves;
mod piles;
mod posture;
mod shoot;
mod throw;
mod turn;
mod wait;
mod watch;

pub(crate) use cursor::PlanCursor;
pub(crate) use deploy::Deploy;
pub(crate) use door::Swing;
pub(crate) use kind::{Cost, Effect};
pub(crate) use posture::ChangePosture;
pub(crate) use shoot::{Shoot, Target};
pub(crate) use wait::Wait;

use kind::{Need, OrderKind, order_kinds};

order_kinds! {
    deploy::Deploy,
    door::Swing,
    engage::Engage,
    exit::Exit,
    gear::Merge,
    gear::Reload,
    gear::Stow,
    gear::Switch,
    medicate::Medicate,
    medicate::Treat,
    piles::DropItem,
    piles::Loot,
    piles::Open,
    posture::ChangePosture,
    shoot::Shoot,
    throw::Throw,
    turn::Turn,
    wait::Wait,
    watch::Watch,
}

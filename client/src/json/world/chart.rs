//! The map of the world, and the ways through it from where he is.

use std::collections::VecDeque;

use wego_protocol::Cell;
use wego_protocol::world::{Atlas, Location};

use super::layout::lay_out;
use crate::json::shapes::{self, Place};

#[derive(Default)]
pub(super) struct Chart {
    atlas: Atlas,
    /// For each location, unless no exits lead to it.
    ways: Vec<Option<Way>>,
}

/// The shortest from where he is.
#[derive(Clone, Copy)]
struct Way {
    exits: u32,
    /// The location that it leads to first, and the one from which it comes last.
    via: Option<usize>,
    from: Option<usize>,
}

impl Chart {
    pub(super) fn new(mut atlas: Atlas, here: &str) -> Self {
        let count = atlas.locations.len();
        for location in &mut atlas.locations {
            location.exits.retain(|exit| usize::from(exit.to) < count);
        }
        let mut ways = vec![None; count];
        let start = atlas.find(here).map(|here| (here, Way { exits: 0, via: None, from: None }));
        let mut open = VecDeque::from_iter(start);
        start.into_iter().for_each(|(here, way)| ways[here] = Some(way));
        while let Some((at, Way { exits, via, .. })) = open.pop_front() {
            for to in atlas.locations[at].exits.iter().map(|exit| usize::from(exit.to)) {
                if ways[to].is_none() {
                    let way = Way { exits: exits + 1, via: via.or(Some(to)), from: Some(at) };
                    ways[to] = Some(way);
                    open.push_back((to, way));
                }
            }
        }
        Self { atlas, ways }
    }

    pub(super) fn hospital(&self, place: &str) -> Option<Cell> {
        self.atlas.locations[self.atlas.find(place)?].hospital
    }

    pub(super) fn way_to(&self, place: &str) -> shapes::Way {
        self.describe_way(self.atlas.find(place).and_then(|at| self.ways[at]))
    }

    /// `None` until he has been sent a map.
    pub(super) fn describe(&self) -> Option<shapes::Atlas> {
        let spots = lay_out(&self.atlas);
        let place = |((location, spot), way): ((&Location, &[i32; 2]), &Option<Way>)| Place {
            name: location.name.clone(),
            city: location.hospital.is_some(),
            at: *spot,
            exits: location.exits.iter().map(|exit| self.name(exit.to.into())).collect(),
            way: self.describe_way(*way),
            from: way.and_then(|way| way.from).map(|at| self.name(at)),
        };
        let places = self.atlas.locations.iter().zip(&spots).zip(&self.ways).map(place);
        (!spots.is_empty()).then(|| shapes::Atlas { places: places.collect() })
    }

    fn describe_way(&self, way: Option<Way>) -> shapes::Way {
        let via = way.and_then(|way| way.via).map(|at| self.name(at));
        shapes::Way { exits_away: way.map(|way| way.exits), via }
    }

    fn name(&self, at: usize) -> String {
        self.atlas.locations[at].name.clone()
    }
}

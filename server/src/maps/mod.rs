//! Maps: three file formats, one sheet of layers, and a legend that says what the layers mean.

mod atlas;
mod layout;
mod legend;
mod movingai;
mod sheet;
mod text;
mod tiled;

pub(crate) use atlas::{Arena, Atlas};
pub(crate) use layout::{Layout, Regions};
pub(crate) use sheet::Sheet;

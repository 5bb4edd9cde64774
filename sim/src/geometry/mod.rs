//! Cells, lines and routes, in whole numbers.

mod cell_set;
mod cell_table;
mod columns;
mod cone;
mod grid;
mod line;
mod route;
mod terrain;

pub(crate) use cell_table::CellTable;
pub(crate) use cone::Cone;
pub use grid::Grid;
pub(crate) use route::Search;
pub use terrain::Terrain;

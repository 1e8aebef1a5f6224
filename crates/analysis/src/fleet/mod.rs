//! Many jobs at once: a row for each, their ranking, and which did worse than their program's earlier runs.

mod history;
mod ranking;
mod row;

pub use history::{Regression, WorseJob, Worsened};
pub use ranking::{Cost, GroupRow, Grouping, Listing, Query, Ranking, RankingEntry, SortKey};
pub use row::{JobOrigin, JobRow};

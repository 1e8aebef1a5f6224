//! The output formats of iotrace. They put into words what `iotrace-analysis` has worked out, and judge nothing.

#![forbid(unsafe_code)]

pub mod activity;
pub mod check;
pub mod diff;
pub mod export;
pub mod findings;
pub mod fleet;
mod html;
mod metric;
pub mod mounts;
pub mod parse;
mod phases;
pub mod prometheus;
pub mod regions;
pub mod report;
pub mod rules;
pub mod scale;
pub mod sites;
pub mod steps;
pub mod style;
pub mod summary;
pub mod table;
mod units;
mod verdict;
pub mod workers;

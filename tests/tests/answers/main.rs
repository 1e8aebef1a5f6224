//! `diagnose` and `report`, on real programs.

mod browser;
mod corpus;
mod darshan;
mod diagnose;
mod findings;
mod healthy;
mod parallel_rules;
mod regions;
mod report;
mod serial_rules;
mod sites;
mod verdict;

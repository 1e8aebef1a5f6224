//! The commands that trace a job, recover it and show it.

mod damage;
mod fixture;
mod job_ids;
mod jobs;
mod later_layers;
mod loading;
mod made;
mod manners;
mod merge;
mod parse;
mod permissions;
mod phases;
mod progress;
mod prometheus;
mod rates;
mod recover;
mod run;
mod steps;
mod summary;
mod terminal;
mod top;

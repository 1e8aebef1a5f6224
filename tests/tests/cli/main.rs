//! The commands that trace a job, recover it and show it.

mod damage;
mod fixture;
mod loading;
mod made;
mod merge;
mod parse;
mod recover;
mod run;
mod summary;
mod top;

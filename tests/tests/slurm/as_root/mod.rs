//! Jobs on a real Slurm with two nodes, which all these tests share.

mod cluster;
mod job;
mod kills;
mod launches;
mod submissions;
mod users;

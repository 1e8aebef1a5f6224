//! The library that iotrace loads into a job.
mod late;

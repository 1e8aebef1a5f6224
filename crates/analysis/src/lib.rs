//! Summaries, findings and comparisons of iotrace logs.

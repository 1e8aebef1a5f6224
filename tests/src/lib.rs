//! End-to-end tests of iotrace on real programs.

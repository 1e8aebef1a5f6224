//! The output formats of iotrace.

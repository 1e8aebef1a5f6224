//! The counter schema, records and live state of iotrace.

//! The reader of `.darshan` logs.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(log) = iotrace_darshan::from_bytes(bytes) {
        iotrace_fuzz::exercise(log);
    }
});

//! The reader of state files, which `recover` and `top` use.

#![no_main]

use iotrace_live::{LogName, Snapshot};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(snapshot) = Snapshot::from_bytes(bytes) {
        snapshot.in_progress();
        LogName::own(&snapshot.identity, snapshot.start());
        iotrace_fuzz::exercise(snapshot.to_run().into());
    }
});

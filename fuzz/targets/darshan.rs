//! The reader and the writer of `.darshan` logs.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(log) = iotrace_darshan::from_bytes(bytes) {
        let mut exported = Vec::new();
        iotrace_darshan::write(&[&log.runs[0]], &mut std::io::Cursor::new(&mut exported)).expect("writing to memory can't fail");
        if let Ok(again) = iotrace_darshan::from_bytes(&exported) {
            assert_eq!(again.damage, []);
        }
        iotrace_fuzz::exercise(log);
    }
});

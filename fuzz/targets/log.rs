//! The reader of `.iotrace` logs.

#![no_main]

use iotrace_logfmt::Log;
use xxhash_rust::xxh3::xxh3_64_with_seed;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Log::from_bytes(bytes);
    if let Ok(log) = Log::from_bytes(&resealed(bytes)) {
        iotrace_fuzz::exercise(log);
    }
});

/// Gives each section its right checksum, without which no mutation would reach a decoder.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let (mut bytes, mut at) = (bytes.to_vec(), 12);
    while let Some(header) = bytes.get(at..at + 32) {
        let end = at + 32 + u32::from_le_bytes(header[16..20].try_into().unwrap()) as usize;
        let Some(stored) = bytes.get(at + 32..end) else { break };
        let checksum = xxh3_64_with_seed(stored, xxh3_64_with_seed(&header[..24], 0));
        bytes[at + 24..at + 32].copy_from_slice(&checksum.to_le_bytes());
        at = end;
    }
    bytes
}

//! The encoding of descriptive sections. Nothing else knows that it is bincode.

use bincode::config::{self, Config};
use iotrace_counters::varint;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::section::MAX_RAW_LEN;

fn format() -> impl Config {
    // The limit counts an integer as its 8 bytes in memory, though it may take one in the log.
    config::standard().with_limit::<{ 8 * MAX_RAW_LEN }>()
}

pub fn encode(value: &(impl Serialize + ?Sized)) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, format()).expect("plain data always encodes into a vector")
}

/// Bytes after the value are ignored: a later version may have appended fields.
pub fn decode<T: DeserializeOwned>(mut bytes: &[u8]) -> Option<T> {
    take(&mut bytes)
}

/// As [`decode`], and leaves the bytes after the value in `input`.
pub(crate) fn take<T: DeserializeOwned>(input: &mut &[u8]) -> Option<T> {
    let (value, len) = bincode::serde::borrow_decode_from_slice(input, format()).ok()?;
    *input = &input[len..];
    Some(value)
}

/// Each item of a list states its length, so that it too can gain fields.
pub(crate) fn append_item(item: &impl Serialize, list: &mut Vec<u8>) {
    let bytes = encode(item);
    varint::put(bytes.len() as u64, &mut |byte| list.push(byte));
    list.extend(bytes);
}

pub(crate) fn decode_list<T: DeserializeOwned>(mut list: &[u8]) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while !list.is_empty() {
        let len = usize::try_from(varint::take(&mut list)?).ok()?;
        items.push(decode(list.split_off(..len)?)?);
    }
    Some(items)
}

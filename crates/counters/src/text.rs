//! Bytes that a user chose, such as a path or an argument, and the one way to print them.

use std::fmt::{self, Write};
use std::ops::Deref;

use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Bytes that need not be UTF-8.
///
/// `Display` is safe for a terminal and a tab-separated row: backslash, tab and newline print as `\\`, `\t`
/// and `\n`, and [other such characters](is_unprintable) and bytes that are not UTF-8 as `\xNN`.
/// Human-readable serde formats get that form too.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(pub Vec<u8>);

/// Control characters, those that change the direction of text or break its line, and those that XML does not allow.
pub fn is_unprintable(character: char) -> bool {
    let is_layout = matches!(character, '\u{61c}' | '\u{200e}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || is_layout || matches!(character, '\u{fffe}' | '\u{ffff}')
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.as_bytes().into()
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text.into_bytes())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hex = |out: &mut fmt::Formatter<'_>, bytes: &[u8]| {
            bytes.iter().try_for_each(|byte| write!(out, "\\x{byte:02x}"))
        };
        for chunk in self.utf8_chunks() {
            let mut rest = chunk.valid();
            while let Some((at, special)) = rest.char_indices().find(|&(_, c)| c == '\\' || is_unprintable(c))
            {
                let end = at + special.len_utf8();
                out.write_str(&rest[..at])?;
                match special {
                    '\\' => out.write_str("\\\\")?,
                    '\t' => out.write_str("\\t")?,
                    '\n' => out.write_str("\\n")?,
                    _ => hex(out, &rest.as_bytes()[at..end])?,
                }
                rest = &rest[end..];
            }
            out.write_str(rest)?;
            hex(out, chunk.invalid())?;
        }
        Ok(())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_char('"')?;
        fmt::Display::fmt(self, out)?;
        out.write_char('"')
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_bytes(self) }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = Text;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("bytes")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Text, E> {
                Ok(bytes.into())
            }
        }
        // Borrowing checks a claimed length against the input before anything is allocated.
        input.deserialize_bytes(Bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn display_escapes_what_would_break_a_row_or_a_terminal() {
        let name = Text::from(&b"a\\b\tc\nd\x1b[2J\xff\xc2\x9b\xc3\xa9"[..]);
        assert_eq!(name.to_string(), r"a\\b\tc\nd\x1b[2J\xff\xc2\x9bé");
    }
}

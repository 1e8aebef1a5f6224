//! Reads a parameter file as Open MPI does.
//!
//! It holds lines `NAME = VALUE`, options `--mca NAME VALUE` and `-x NAME[=VALUE]`, and comments of three kinds.

#[derive(Default)]
pub(super) struct ParameterFile {
    values: Vec<(Vec<u8>, Vec<u8>)>,
    /// `NAME` or `NAME=VALUE`, for each `-x`.
    pub(super) exported: Vec<Vec<u8>>,
}

impl ParameterFile {
    pub(super) fn parse(bytes: &[u8]) -> Self {
        let (mut file, mut text) = (Self::default(), Scanner(bytes));
        while let Some(word) = text.next_word() {
            match word {
                b"-mca" | b"--mca" => {
                    let (name, value) = (text.name(), text.value());
                    file.values.push((name.to_vec(), unquoted(value).to_vec()));
                }
                b"-x" | b"--x" => {
                    let name = text.name();
                    file.exported.push(if text.takes_equals() {
                        [name, text.value()].join(&b'=')
                    } else {
                        name.to_vec()
                    });
                }
                name if text.takes_equals() => {
                    file.values.push((name.to_vec(), text.through(b"\n").trim_ascii().to_vec()));
                }
                _ => {}
            }
        }
        file
    }

    /// The last setting wins, and an empty one is none.
    pub(super) fn get(&self, name: &str) -> Option<&[u8]> {
        let (_, value) = self.values.iter().rfind(|(key, _)| key == name.as_bytes())?;
        Some(&value[..]).filter(|value| !value.is_empty())
    }
}

fn unquoted(value: &[u8]) -> &[u8] {
    match value.trim_ascii_end() {
        [open @ (b'"' | b'\''), inside @ .., close] if open == close => inside.trim_ascii(),
        _ => value,
    }
}

struct Scanner<'a>(&'a [u8]);

impl<'a> Scanner<'a> {
    /// Passes over line ends, comments and stray signs.
    fn next_word(&mut self) -> Option<&'a [u8]> {
        loop {
            self.0 = self.0.trim_ascii_start();
            match self.0 {
                [] => return None,
                [b'#' | b'=', ..] | [b'/', b'/', ..] => self.through(b"\n"),
                [b'/', b'*', ..] => {
                    self.take(2);
                    self.through(b"*/")
                }
                _ => return Some(self.name()),
            };
        }
    }

    fn name(&mut self) -> &'a [u8] {
        self.skip_blanks();
        self.take_while(|byte| !byte.is_ascii_whitespace() && byte != b'=')
    }

    /// A word or, if that is longer, all from a quote to the line's last such quote that blanks follow, with them.
    fn value(&mut self) -> &'a [u8] {
        self.skip_blanks();
        let line = self.0.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let closes = |pair: &[u8]| {
            matches!(line[0], b'"' | b'\'') && pair[0] == line[0] && pair[1].is_ascii_whitespace()
        };
        let closing_quote = line.windows(2).rposition(closes).filter(|&at| at > 0);
        let quoted_len = closing_quote.map_or(0, |at| line.len() - line[at + 1..].trim_ascii_start().len());
        self.take(line.iter().take_while(|byte| !byte.is_ascii_whitespace()).count().max(quoted_len))
    }

    fn takes_equals(&mut self) -> bool {
        self.skip_blanks();
        self.0.strip_prefix(b"=").inspect(|rest| self.0 = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        self.take_while(|byte| byte.is_ascii_whitespace() && byte != b'\n');
    }

    /// Up to and with `end`, or else all that is left.
    fn through(&mut self, end: &[u8]) -> &'a [u8] {
        self.take(
            self.0
                .windows(end.len())
                .position(|bytes| bytes == end)
                .map_or(self.0.len(), |at| at + end.len()),
        )
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.0.iter().take_while(|&&byte| wanted(byte)).count())
    }

    fn take(&mut self, len: usize) -> &'a [u8] {
        self.0.split_off(..len).unwrap_or_default()
    }
}

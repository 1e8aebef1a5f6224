//! The keys and values of a TOML table, with errors that name the line and the nearest valid word.

use std::ops::Range;

use iotrace_counters::Text;
use toml_edit::{Item, TableLike, Value};

use super::FileError;

/// Where each line of the source ends.
pub(super) struct Lines(Vec<usize>);

impl Lines {
    pub(super) fn of(source: &str) -> Self {
        Self(source.match_indices('\n').map(|(at, _)| at).collect())
    }

    pub(super) fn at(&self, span: Option<Range<usize>>) -> usize {
        let start = span.map_or(0, |span| span.start);
        (self.0.partition_point(|&end| end < start) + 1).min(self.0.len().max(1))
    }
}

/// One key with its value.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    pub(super) item: &'a Item,
    pub(super) line: usize,
    lines: &'a Lines,
}

pub(super) fn fields<'a>(table: &'a dyn TableLike, lines: &'a Lines) -> Vec<Field<'a>> {
    let line = |key| lines.at(table.key(key).and_then(|key| key.span()));
    table.iter().map(|(key, item)| Field { key, item, line: line(key), lines }).collect()
}

/// Whether two words differ only in case, `-`, `_` and spaces.
pub(super) fn is_same_word(one: &str, other: &str) -> bool {
    let letters = |word: &str| word.replace(['-', '_', ' '], "").to_ascii_lowercase();
    letters(one) == letters(other)
}

/// Refuses a key that is given twice in two spellings, since one would silently win.
pub(super) fn refuse_repeats(fields: &[Field]) -> Result<(), FileError> {
    for (index, field) in fields.iter().enumerate() {
        if let Some(first) = fields[..index].iter().find(|first| is_same_word(first.key, field.key)) {
            return Err(field.error(format!(
                "`{}` is set already, on line {}",
                shown(field.key),
                first.line
            )));
        }
    }
    Ok(())
}

fn shown(text: &str) -> Text {
    Text::from(text.chars().take(60).collect::<String>())
}

impl<'a> Field<'a> {
    pub(super) fn error(&self, problem: String) -> FileError {
        FileError { line: self.line, problem }
    }

    /// The error for a value that is not `wanted`.
    pub(super) fn bad_value(&self, wanted: &str) -> FileError {
        let found = match self.item.as_value() {
            Some(Value::String(text)) => format!("\"{}\"", shown(text.value())),
            Some(Value::Integer(number)) => number.value().to_string(),
            Some(Value::Float(number)) => number.value().to_string(),
            _ => format!("this {}", self.item.type_name()),
        };
        self.error(format!("`{}` must be {wanted}, not {found}", shown(self.key)))
    }

    /// Which of `valid` the key is.
    pub(super) fn key_among(&self, valid: &[&'static str]) -> Result<&'static str, FileError> {
        self.word_among("key", self.key, valid)
    }

    pub(super) fn word_among(
        &self,
        kind: &str,
        word: &str,
        valid: &[&'static str],
    ) -> Result<&'static str, FileError> {
        valid.iter().copied().find(|valid| is_same_word(valid, word)).ok_or_else(|| {
            let (word, typed) = (shown(word), shown(word).to_string().to_lowercase());
            let likeness = |valid: &str| {
                strsim::jaro_winkler(valid, &typed) + strsim::normalized_damerau_levenshtein(valid, &typed)
            };
            let nearest = valid.iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
            self.error(format!(
                "unknown {kind} `{word}`; the nearest valid one here is `{}`",
                nearest.unwrap_or(&"")
            ))
        })
    }

    /// The fields of a table whose keys are the user's names.
    pub(super) fn named_fields(&self) -> Result<Vec<Field<'a>>, FileError> {
        Ok(fields(self.item.as_table_like().ok_or_else(|| self.bad_value("a table"))?, self.lines))
    }

    /// The tables in `[key]`, `[[key]]` or a list, each with its line.
    pub(super) fn tables(&self) -> Option<Vec<(usize, Vec<Field<'a>>)>> {
        let with_line = |table: &'a dyn TableLike, span| (self.lines.at(span), fields(table, self.lines));
        match self.item {
            Item::ArrayOfTables(tables) => {
                Some(tables.iter().map(|table| with_line(table, table.span())).collect())
            }
            Item::Value(Value::Array(values)) => {
                values.iter().map(|value| Some(with_line(value.as_inline_table()?, value.span()))).collect()
            }
            item => Some(vec![(self.line, fields(item.as_table_like()?, self.lines))]),
        }
    }

    /// One text, or a list of them.
    pub(super) fn texts(&self, wanted: &str) -> Result<Vec<&'a str>, FileError> {
        let texts: Option<Vec<_>> = match self.item.as_array() {
            Some(values) => values.iter().map(Value::as_str).collect(),
            None => self.item.as_str().map(|text| vec![text]),
        };
        let is_sound = |texts: &Vec<&str>| !texts.is_empty() && !texts.contains(&"");
        texts.filter(is_sound).ok_or_else(|| self.bad_value(wanted))
    }

    pub(super) fn is_word(&self, word: &str) -> bool {
        self.item.as_str().is_some_and(|text| is_same_word(text, word))
    }

    pub(super) fn flag(&self) -> Result<bool, FileError> {
        let spelled = [true, false].into_iter().find(|flag| self.is_word(&flag.to_string()));
        self.item.as_bool().or(spelled).ok_or_else(|| self.bad_value("true or false"))
    }

    pub(super) fn integer<T: TryFrom<i64>>(&self) -> Result<T, FileError> {
        let number = self.item.as_integer().or_else(|| self.item.as_str()?.trim().parse().ok());
        number.and_then(|number| number.try_into().ok()).ok_or_else(|| self.bad_value("a whole number"))
    }
}

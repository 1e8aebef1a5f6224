//! The baseline as a TOML file that people read, review and edit.

mod fields;
mod read;
mod read_rules;
mod write;

use toml_edit::{Document, DocumentMut};

use super::{Baseline, LearnError};
use crate::Job;

/// The version of the format. It rises when an older iotrace would misread a newer file.
const FORMAT: i64 = 2;

/// The words that stand in place of a value.
const ANY: &str = "any";
const UNMEASURED: &str = "unmeasured";

/// A baseline with the text it came from, comments and all.
#[derive(Debug)]
pub struct BaselineFile {
    baseline: Baseline,
    document: DocumentMut,
    has_crlf: bool,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct FileError {
    line: usize,
    problem: String,
}

impl BaselineFile {
    pub fn parse(bytes: &[u8]) -> Result<Self, FileError> {
        let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
        let source =
            text.lines().map(|line| quote_bare_value(&with_plain_spaces(line)) + "\n").collect::<String>();
        let lines = fields::Lines::of(&source);
        let document = Document::parse(source).map_err(|error| FileError {
            line: lines.at(error.span()),
            problem: format!("this is not TOML: {}", error.message().trim_end().replace('\n', "; ")),
        })?;
        let baseline = read::baseline(document.as_table(), &lines)?;
        Ok(Self { baseline, document: document.into_mut(), has_crlf: text.contains("\r\n") })
    }

    pub fn into_baseline(self) -> Baseline {
        self.baseline
    }

    /// Whether it holds anything that writing a new baseline in its place would lose.
    pub fn is_edited(&self) -> bool {
        let recorded = Baseline {
            job: self.baseline.job.clone(),
            has_first_format: self.baseline.has_first_format,
            patterns: self.baseline.patterns.clone(),
            ..Baseline::default()
        };
        let text = self.document.to_string();
        !text.trim().is_empty() && text != recorded.to_toml()
    }

    /// The text with the values of `jobs` in place of the old ones. Rules, comments and order stay.
    pub fn updated(mut self, jobs: &[Job]) -> Result<String, LearnError> {
        let new = Baseline::learn_under(jobs, self.baseline.rules.clone())?;
        write::update(&mut self.document, &self.baseline, &new);
        let text = self.document.to_string();
        Ok(if self.has_crlf { text.replace('\n', "\r\n") } else { text })
    }
}

impl Baseline {
    /// A new file, with a short guide in its comments.
    pub fn to_toml(&self) -> String {
        let mut document = include_str!("template.toml").parse().expect("the template is TOML");
        write::update(&mut document, &Baseline::default(), self);
        document.to_string()
    }
}

/// Lines pasted from a web page have no-break spaces. In a name, one may be meant.
fn with_plain_spaces(line: &str) -> String {
    let (syntax, rest) = line.split_at(line.find(['"', '\'']).unwrap_or(line.len()));
    syntax.replace('\u{a0}', " ") + rest
}

/// People write `4 MiB` and `10%` without the quotes that TOML wants.
fn quote_bare_value(line: &str) -> String {
    let quoted = line.split_once('=').and_then(|(key, rest)| {
        let value = rest.split('#').next()?.trim();
        let is_key = key.trim().chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let is_bare = !value.is_empty() && !value.contains(['"', '\'', '[', '{', '\\']);
        (is_key && is_bare && value.parse::<toml_edit::Value>().is_err())
            .then(|| format!("{key}={}", rest.replacen(value, &format!("\"{value}\""), 1)))
    });
    quoted.unwrap_or_else(|| line.to_owned())
}

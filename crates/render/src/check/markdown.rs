//! A check as Markdown, for a job summary or a review comment.

use std::io::{self, Write};

use iotrace_analysis::gate::{Change, Check, Outcome};

use super::{HEADINGS, MAX_ROWS, advice, cells, cut, doubt_sentence, headline, notes};

pub fn markdown(check: &Check, out: &mut dyn Write) -> io::Result<()> {
    let mark = match check.outcome {
        Outcome::Passed => '✅',
        Outcome::Regressed => '❌',
        Outcome::Inconclusive => '❓',
    };
    writeln!(out, "### {mark} {}", headline(check))?;
    changes("Worse, worst first", &check.regressions, out)?;
    sentences("Missing evidence", &check.doubts.iter().map(doubt_sentence).collect::<Vec<_>>(), out)?;
    changes("Better", &check.improvements, out)?;
    sentences("Notes", &notes(check), out)?;
    advice(check).map_or(Ok(()), |advice| writeln!(out, "\n{advice}"))
}

fn changes(title: &str, changes: &[Change], out: &mut dyn Write) -> io::Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n**{title}**\n")?;
    let titles = HEADINGS.map(|heading| heading.trim_start_matches('>'));
    let alignments = HEADINGS.map(|heading| if heading.starts_with('>') { "--:" } else { "---" });
    writeln!(out, "| {} |\n|{}|", titles.join(" | "), alignments.join("|"))?;
    let (shown, rest) = cut(changes, MAX_ROWS);
    for change in shown {
        writeln!(out, "| {} |", cells(change).map(|cell| escaped(&cell)).join(" | "))?;
    }
    rest.map_or(Ok(()), |rest| writeln!(out, "\n{rest}"))
}

fn sentences(title: &str, lines: &[String], out: &mut dyn Write) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "\n**{title}**\n")?;
    let (shown, rest) = cut(lines, MAX_ROWS);
    for line in shown.iter().chain(&rest) {
        // A zero-width space keeps a name such as `1. a` or `- a` from starting a list of its own.
        let guard = if line.starts_with(|first: char| first.is_ascii_digit() || " +-#".contains(first)) {
            "\u{200b}"
        } else {
            ""
        };
        writeln!(out, "- {guard}{}", escaped(line))?;
    }
    Ok(())
}

/// Keeps a name from becoming markup, a link, a mention or a new cell.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '!' => {
                escaped.extend(['\\', letter])
            }
            // Forges find mentions and references after unescaping, but not across a zero-width space.
            '@' | '#' => escaped.extend([letter, '\u{200b}']),
            _ => escaped.push(letter),
        }
    }
    escaped
}

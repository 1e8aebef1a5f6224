//! Quantities and names as people read them: three significant digits and a unit.

use iotrace_counters::{NANOS_PER_SECOND, Text};

/// `512 B`, `4.00 KiB`, `16.0 MiB`.
pub fn bytes(bytes: i64) -> String {
    let mut value = bytes as f64;
    if value.abs() < 1024.0 {
        return format!("{bytes} B");
    }
    let mut units = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].into_iter();
    loop {
        value /= 1024.0;
        let unit = units.next().expect("64 bits hold 8 EiB at most");
        if value.abs() < 1023.5 {
            return format!("{} {unit}", significant(value));
        }
    }
}

/// `120 MiB/s`.
pub fn rate(bytes_per_second: f64) -> String {
    format!("{}/s", bytes(bytes_per_second as i64))
}

/// `850 ns`, `12.3 ms`, `4.20 s`, `3 min 20 s`, `2 h 05 min`.
pub fn duration(nanos: i64) -> String {
    let (sign, value) = (if nanos < 0 { "-" } else { "" }, nanos.unsigned_abs() as f64);
    let seconds = (value / NANOS_PER_SECOND as f64).round() as u64;
    match value {
        0.0 => "0 s".to_owned(),
        ..1e3 => format!("{nanos} ns"),
        ..999.5e3 => format!("{sign}{} µs", significant(value / 1e3)),
        ..999.5e6 => format!("{sign}{} ms", significant(value / 1e6)),
        ..119.5e9 => format!("{sign}{} s", significant(value / 1e9)),
        _ if seconds < 3600 => format!("{sign}{} min {:02} s", seconds / 60, seconds % 60),
        _ => format!("{sign}{} h {:02} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// `1,234,567`.
pub fn count(count: i64) -> String {
    let mut text = count.unsigned_abs().to_string();
    for at in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    if count < 0 { format!("-{text}") } else { text }
}

/// `1 file`, `2,000 files`, `3 processes`.
pub fn counted(number: i64, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { ending })
}

/// Of a share between 0 and 1: `0%`, `<0.1%`, `4.2%`, `37%`.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        0.0 => "0%".to_owned(),
        0.0..0.1 => "<0.1%".to_owned(),
        value @ (0.0..9.95 | 99.5..99.95) => format!("{value:.1}%"),
        value => format!("{value:.0}%"),
    }
}

/// `value` in its unit, or a dash for 0.
pub fn or_dash(value: i64, unit: fn(i64) -> String) -> String {
    if value == 0 { "-".to_owned() } else { unit(value) }
}

/// A path, escaped, and relative to `directory` if it lies within.
pub fn path(name: &[u8], directory: &[u8]) -> String {
    let within = name.strip_prefix(directory).and_then(|rest| rest.strip_prefix(b"/"));
    Text::from(within.filter(|rest| !rest.is_empty() && !directory.is_empty()).unwrap_or(name)).to_string()
}

/// The program of a command line, without its folders.
pub fn program(command: &[Text]) -> Option<Text> {
    command.first().map(|path| last_part(path).into())
}

pub(crate) fn last_part(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

/// A command line, escaped, with quotes around the words that need them.
pub fn command(words: &[Text]) -> String {
    let quoted = |word: &Text| match word.to_string() {
        word if word.is_empty() || word.contains(|c| " '\"$`;&|<>()*?#".contains(c)) => {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
        word => word,
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// Cuts the middle out of a text that is longer than `width` characters. The end of a path says the most.
pub fn shorten(text: &str, width: usize) -> String {
    let len = text.chars().count();
    if len <= width {
        return text.to_owned();
    }
    let head = width / 3;
    text.chars().take(head).chain(['…']).chain(text.chars().skip(len + head + 1 - width)).collect()
}

fn significant(value: f64) -> String {
    let decimals = match value.abs() {
        ..9.995 => 2,
        ..99.95 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantities_round_into_the_next_unit() {
        let sizes = [0, 1023, 1024, (1 << 20) - 1, 10 << 20, i64::MIN].map(bytes);
        assert_eq!(sizes, ["0 B", "1023 B", "1.00 KiB", "1.00 MiB", "10.0 MiB", "-8.00 EiB"]);
        let times = [0, 999, 999_999, 12_340_000, 200_000_000_000, 7_500_000_000_000].map(duration);
        assert_eq!(times, ["0 s", "999 ns", "1.00 ms", "12.3 ms", "3 min 20 s", "2 h 05 min"]);
        assert_eq!([0, 999, 1000, -1_234_567].map(count), ["0", "999", "1,000", "-1,234,567"]);
        assert_eq!(
            [0.0, 0.0001, 0.042, 0.37, 0.998, 1.0].map(percent),
            ["0%", "<0.1%", "4.2%", "37%", "99.8%", "100%"]
        );
    }

    #[test]
    fn names_are_short_and_escaped() {
        assert_eq!(path(b"/work/a\nb", b"/work"), r"a\nb");
        assert_eq!(path(b"/workshop/a", b"/work"), "/workshop/a");
        assert_eq!(shorten("0123456789abcdef", 9), "012…bcdef");
        assert_eq!(command(&["sh".into(), "-c".into(), "a > b".into()]), "sh -c 'a > b'");
    }
}

//! The one size grammar, of options, variables and baselines. `docs/reference.md` describes it.

/// A whole number of bytes. `M` and `MiB` are binary, as for `dd`; `MB` is decimal.
pub fn parse(text: &str) -> Option<f64> {
    parse_with_kb(text, 1000.0)
}

/// As [`parse`], for an amount of memory, where `MB` is binary too.
pub fn parse_memory(text: &str) -> Option<usize> {
    parse_with_kb(text, 1024.0).filter(|&bytes| bytes < usize::MAX as f64).map(|bytes| bytes as usize)
}

/// The number that a quantity starts with, and its unit in lower case.
pub fn number_and_unit(text: &str) -> Option<(f64, String)> {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_ascii_digit() && !"._,".contains(c)).unwrap_or(text.len());
    let (number, unit) = text.split_at(end);
    // A comma may only group thousands: `1,5` could mean 1.5 or 15.
    let whole = number.split('.').next()?;
    let is_grouped =
        whole.split(',').skip(1).all(|group| group.len() == 3) && !number[whole.len()..].contains(',');
    let number = number.replace(['_', ','], "").parse().ok().filter(|_| is_grouped)?;
    Some((number, unit.trim().to_ascii_lowercase()))
}

fn parse_with_kb(text: &str, bytes_in_kb: f64) -> Option<f64> {
    let (number, unit) = number_and_unit(text)?;
    let factor = match unit.as_bytes() {
        b"" if number.fract() != 0.0 => return None,
        b"" | b"b" | b"byte" | b"bytes" => 1.0,
        [prefix, rest @ ..] => {
            let base = match rest {
                b"" | b"i" | b"ib" => 1024_f64,
                b"b" => bytes_in_kb,
                _ => return None,
            };
            base.powi(b"kmgtp".iter().position(|known| known == prefix)? as i32 + 1)
        }
    };
    Some((number * factor).round()).filter(|bytes| bytes.is_finite())
}

//! Shell patterns, matched without allocation or recursion. `*` and `?` match a slash too.

pub(super) fn is_glob(pattern: &[u8]) -> bool {
    pattern.iter().any(|byte| b"*?[".contains(byte))
}

pub(crate) fn matches(pattern: &[u8], text: &[u8]) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    // Only the last star ever needs another try.
    let mut retry = None;
    loop {
        if let Some(rest) = pattern.strip_prefix(b"*") {
            (pattern, retry) = (rest, Some((rest, text)));
            continue;
        }
        let Some((&byte, after)) = text.split_first() else { return pattern.is_empty() };
        (pattern, text) = match (after_match(pattern, byte), retry) {
            (Some(rest), _) => (rest, after),
            (None, Some((rest, [_, later @ ..]))) => *retry.insert((rest, later)),
            (None, _) => return false,
        };
    }
}

/// The rest of `pattern`, if its first element matches `byte`.
fn after_match(pattern: &[u8], byte: u8) -> Option<&[u8]> {
    let (&first, rest) = pattern.split_first()?;
    let close = (first == b'[').then(|| rest.iter().skip(1).position(|&end| end == b']')).flatten();
    let Some(close) = close.map(|at| at + 1) else { return (first == b'?' || first == byte).then_some(rest) };
    let (negated, mut set) = match &rest[..close] {
        [b'!' | b'^', set @ ..] => (true, set),
        set => (false, set),
    };
    let mut found = false;
    while let Some((low, high, others)) = match set {
        [low, b'-', high, others @ ..] => Some((low, high, others)),
        [only, others @ ..] => Some((only, only, others)),
        [] => None,
    } {
        found |= (*low..=*high).contains(&byte);
        set = others;
    }
    (found != negated).then_some(&rest[close + 1..])
}

//! Choices in a pattern: `*.{h5,nc}` stands for `*.h5` and `*.nc`.

use super::elements;

/// The patterns without braces that `pattern` stands for. Making them uses up `room`, in bytes.
pub(super) fn expand(pattern: &[u8], room: &mut usize) -> Result<Vec<Vec<u8>>, &'static str> {
    let (mut expanded, mut waiting) = (Vec::new(), vec![pattern.to_vec()]);
    while let Some(pattern) = waiting.pop() {
        let Some((start, brace)) = elements(&pattern).find(|(_, element)| matches!(element, [b'{' | b'}']))
        else {
            expanded.push(pattern);
            continue;
        };
        if brace == b"}" {
            return Err("unopened alternate group; missing '{' (maybe escape '}' with '[}]'?)");
        }
        let (before, rest) = pattern.split_at(start);
        let (mut choices, len) =
            group(rest).ok_or("unclosed alternate group; missing '}' (maybe escape '{' with '[{]'?)")?;
        // An empty choice counts only where there is no other.
        choices.retain(|choice| !choice.is_empty());
        choices.resize(choices.len().max(1), b"");
        // A choice that ends in a slash must not make `**/` of the stars that follow.
        let stars = rest[len..].iter().take_while(|&&byte| byte == b'*').count();
        let after = &rest[len + stars.saturating_sub(1)..];
        for choice in choices {
            let chosen = [before, choice, after].concat();
            *room = room.checked_sub(chosen.len() + 1).ok_or("its braces stand for too many patterns")?;
            waiting.push(chosen);
        }
    }
    Ok(expanded)
}

/// `None` unless the pattern starts with a brace that is closed.
pub(super) fn group_len(pattern: &[u8]) -> Option<usize> {
    group(pattern).map(|(_, len)| len)
}

/// The choices in the braces that the pattern starts with, and the length up to their end.
fn group(pattern: &[u8]) -> Option<(Vec<&[u8]>, usize)> {
    let body = pattern.strip_prefix(b"{")?;
    let (mut choices, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, element) in elements(body) {
        match element {
            b"," | b"}" if depth == 0 => {
                choices.push(&body[start..at]);
                start = at + 1;
                if element == b"}" {
                    return Some((choices, at + 2));
                }
            }
            b"{" => depth += 1,
            b"}" => depth -= 1,
            _ => {}
        }
    }
    None
}

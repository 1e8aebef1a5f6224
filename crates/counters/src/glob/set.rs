//! A set of bytes in a pattern: `[abc]`, `[!a-z]`, `[[:digit:]]`.

type Class = fn(&u8) -> bool;

const CLASSES: [(&[u8], Class); 12] = [
    (b"[:alnum:]", u8::is_ascii_alphanumeric),
    (b"[:alpha:]", u8::is_ascii_alphabetic),
    (b"[:blank:]", |byte| b" \t".contains(byte)),
    (b"[:cntrl:]", u8::is_ascii_control),
    (b"[:digit:]", u8::is_ascii_digit),
    (b"[:graph:]", u8::is_ascii_graphic),
    (b"[:lower:]", u8::is_ascii_lowercase),
    (b"[:print:]", |byte| matches!(byte, b' '..=b'~')),
    (b"[:punct:]", u8::is_ascii_punctuation),
    (b"[:space:]", |byte| matches!(byte, b'\t'..=b'\r' | b' ')),
    (b"[:upper:]", u8::is_ascii_uppercase),
    (b"[:xdigit:]", u8::is_ascii_hexdigit),
];

pub(super) struct Set<'a> {
    /// In the pattern, with the brackets.
    pub(super) len: usize,
    is_negated: bool,
    members: &'a [u8],
}

enum Member {
    Range(u8, u8),
    Class(Class),
}

impl<'a> Set<'a> {
    /// `None` unless the pattern starts with a set that is closed.
    pub(super) fn at_start_of(pattern: &'a [u8]) -> Option<Self> {
        let (is_negated, body) = match pattern {
            [b'[', b'!' | b'^', body @ ..] => (true, body),
            [b'[', body @ ..] => (false, body),
            _ => return None,
        };
        // The first member may be a `]`.
        let mut rest = body;
        take_member(&mut rest)?;
        while *rest.first()? != b']' {
            take_member(&mut rest)?;
        }
        Some(Self {
            len: pattern.len() - rest.len() + 1,
            is_negated,
            members: &body[..body.len() - rest.len()],
        })
    }

    pub(super) fn contains(&self, byte: u8) -> bool {
        let is_listed = self.members().any(|member| match member {
            Member::Range(low, high) => (low..=high).contains(&byte),
            Member::Class(has) => has(&byte),
        });
        is_listed != self.is_negated
    }

    /// A range between characters of several bytes looks as if it fell, and is let be.
    pub(super) fn has_falling_range(&self) -> bool {
        self.members()
            .any(|member| matches!(member, Member::Range(low, high) if low > high && low.is_ascii()))
    }

    fn members(&self) -> impl Iterator<Item = Member> {
        let mut rest = self.members;
        std::iter::from_fn(move || take_member(&mut rest))
    }
}

fn take_member(members: &mut &[u8]) -> Option<Member> {
    let class = || CLASSES.iter().find(|(name, _)| members.starts_with(name));
    let (member, len) = match **members {
        [b'[', b':', ..] => {
            class().map_or((Member::Range(b'[', b'['), 1), |&(name, has)| (Member::Class(has), name.len()))
        }
        [low, b'-', high, ..] if high != b']' => (Member::Range(low, high), 3),
        [only, ..] => (Member::Range(only, only), 1),
        [] => return None,
    };
    *members = &members[len..];
    Some(member)
}

//! What a data function does, which its name spells out: `ncmpi_iput_vara_int`, `ncmpi_get_var1_all`.

use iotrace_counters::{Counter, Direction};

/// How the elements are given, in the order of the counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Whole,
    One,
    Array,
    Strided,
    Mapped,
    List,
    Datatype,
}

impl Form {
    fn arguments(self) -> usize {
        match self {
            Self::Whole => 0,
            Self::One | Self::Datatype => 1,
            Self::Array => 2,
            Self::Strided | Self::List => 3,
            Self::Mapped => 4,
        }
    }
}

const FORMS: [(&str, Form); 7] = [
    ("var", Form::Whole),
    ("var1", Form::One),
    ("vara", Form::Array),
    ("vars", Form::Strided),
    ("varm", Form::Mapped),
    ("varn", Form::List),
    ("vard", Form::Datatype),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Operation {
    pub(super) direction: Direction,
    pub(super) form: Form,
    /// `mput` and `mget` take arrays, with an entry for each of several variables.
    pub(super) several: bool,
    pub(super) collective: bool,
    /// In the calls on one variable that take any type of buffer: which argument is its count. The next is its type.
    pub(super) buffer_count_at: Option<usize>,
    /// In a non-blocking call: which argument is the address for the request's id.
    pub(super) request_at: Option<usize>,
    /// Independent, collective or non-blocking calls in this direction.
    pub(super) manner: Counter,
    pub(super) family: Counter,
}

impl Operation {
    pub(super) fn of(name: &str) -> Option<Self> {
        let mut words = name.split('_').skip(1);
        let (verb, form) = (words.next()?, words.next()?);
        let (_, form) = FORMS.into_iter().find(|&(word, _)| word == form)?;
        let direction = if verb.ends_with("get") { Direction::Read } else { Direction::Write };
        let collective = name.ends_with("_all");
        let blocking = Counter::BLOCKING_FAMILY.at(direction.pick(FORMS.len(), 0) + form as usize);
        let (manner, family) = match ["iput", "iget", "bput"].iter().position(|&word| word == verb) {
            // These have no `vard`.
            Some(row) => (
                direction.pick(Counter::NB_READS, Counter::NB_WRITES),
                Counter::NONBLOCKING_FAMILY.at(row * (FORMS.len() - 1) + form as usize),
            ),
            None if collective => (direction.pick(Counter::COLL_READS, Counter::COLL_WRITES), blocking),
            None => (direction.pick(Counter::INDEP_READS, Counter::INDEP_WRITES), blocking),
        };
        let (several, is_flexible) = (verb.starts_with('m'), matches!(words.next(), None | Some("all")));
        // After the file and the variable come the form's own arguments, and then the buffer.
        let buffer_count_at = (is_flexible && !several).then_some(2 + form.arguments() + 1);
        let after_buffer = 2 + form.arguments() + if is_flexible { 3 } else { 1 };
        let request_at = matches!(verb, "iput" | "iget" | "bput").then_some(after_buffer);
        Some(Self { direction, form, several, collective, buffer_count_at, request_at, manner, family })
    }
}

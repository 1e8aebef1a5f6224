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
        Some(Self { direction, form, several: verb.starts_with('m'), collective, manner, family })
    }
}

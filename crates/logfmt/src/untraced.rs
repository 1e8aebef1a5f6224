//! A program that the job ran and that the library could not follow into.

use iotrace_counters::Text;

use crate::{Fact, topic};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UntracedProgram {
    pub path: Text,
    /// One word, such as `static`.
    pub reason: String,
    /// No fewer bytes than it and its children read and wrote, by the kernel's count. `None` if any run's is unknown.
    pub bytes: Option<[i64; 2]>,
}

impl UntracedProgram {
    /// Loading libraries and locales takes no more, so a program that moved less did next to nothing.
    pub const NOTABLE_BYTES: i64 = 1 << 20;

    pub fn to_fact(&self) -> Fact {
        let bytes = self.bytes.map(|[read, written]| format!(" {read} {written}")).unwrap_or_default();
        Fact::new(topic::UNTRACED, self.path.clone(), format!("{}{bytes}", self.reason))
    }

    pub fn from_fact(fact: &Fact) -> Self {
        let value = fact.value.to_string();
        let mut words = value.split(' ');
        let reason = words.next().unwrap_or_default().to_owned();
        let mut number = || words.next()?.parse().ok();
        Self { path: fact.subject.clone(), reason, bytes: number().zip(number()).map(Into::into) }
    }

    /// Read and written; 0 if that is not known.
    pub fn total_bytes(&self) -> i64 {
        self.bytes.map_or(0, |[read, written]| read.saturating_add(written))
    }

    /// One for each path and reason.
    pub fn added_up(runs: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut programs = Vec::from_iter(runs);
        programs.sort_by(|one, other| (&one.path, &one.reason).cmp(&(&other.path, &other.reason)));
        programs.dedup_by(|later, kept| {
            let is_same = (&later.path, &later.reason) == (&kept.path, &kept.reason);
            if is_same {
                let both = kept.bytes.zip(later.bytes);
                kept.bytes =
                    both.map(|(one, other)| [0, 1].map(|side| one[side].saturating_add(other[side])));
            }
            is_same
        });
        programs
    }
}

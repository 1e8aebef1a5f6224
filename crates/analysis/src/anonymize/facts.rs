//! What an anonymized log keeps of a run's facts. Those on any other topic go.

use iotrace_logfmt::{Fact, NOT_REDUCED, STATE_CUT_SHORT, topic};

use super::{Anonymizer, public_words as public};
use crate::units::{last_part, program};

/// The codes whose sentences name nothing. Others may quote a path or a setting.
const FIXED_SENTENCES: &[&str] = &[
    NOT_REDUCED,
    STATE_CUT_SHORT,
    "asynchronous",
    "chroot",
    "darshan-3.2.0",
    "deep-binding",
    "end-unknown",
    "hdf5-selection-in-list",
    "hints-cap",
    "io_uring",
    "lost-calls",
    "memory-cap",
    "mpi-abort",
    "nothing-seen",
    "seccomp",
    "state-lost",
    "state-removed",
    "unfinished",
    "unreadable-state",
];

impl Anonymizer {
    pub(super) fn fact(&mut self, fact: &Fact) -> Option<Fact> {
        let Fact { topic, subject, value } = fact;
        let stated = String::from_utf8_lossy(value);
        Some(match &topic[..] {
            topic::EXIT_STATUS | topic::ADOPTED | topic::DARSHAN => fact.clone(),
            topic::VERSION => Fact::new(topic, subject.clone(), public::version(subject, &stated)?),
            topic::COMMAND => Fact::command(&[self.names.program(&program(&fact.words())?)]),
            topic::LIBRARY => Fact::new(topic, public::library_in(last_part(subject))?, ""),
            topic::HINT | topic::HINT_IN_EFFECT if public::is_hint(&stated) => {
                Fact::new(topic, self.names.path(subject), value.clone())
            }
            topic::TASK => {
                let launch = u64::from_str_radix(&subject.to_string(), 16).ok()?;
                Fact::new(topic, format!("{:016x}", self.id(&launch)), value.clone())
            }
            topic::UNTRACED => Fact::new(topic, self.names.path(subject), value.clone()),
            topic::DEGRADED | topic::INCOMPLETE | topic::BLIND_SPOT => {
                let code = subject.to_string();
                let is_of_fixed_kind =
                    ["partial-", "second-", "skipped-"].iter().any(|kind| code.starts_with(kind));
                let is_fixed = is_of_fixed_kind || FIXED_SENTENCES.contains(&&code[..]);
                let sentence = if is_fixed {
                    value.clone()
                } else {
                    format!("The details of \"{code}\" were left out.").into()
                };
                Fact::new(topic, subject.clone(), sentence)
            }
            // Links and renames are among these: the records have their true names already.
            _ => return None,
        })
    }
}

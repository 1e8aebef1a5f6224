//! Small things that are worth knowing about a run.

use iotrace_counters::Text;
use serde::{Deserialize, Serialize};

/// Facts that several processes state are kept once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fact {
    /// One of [`topic`], or one that a later version added.
    pub topic: String,
    pub subject: Text,
    pub value: Text,
}

impl Fact {
    pub fn new(topic: &str, subject: impl Into<Text>, value: impl Into<Text>) -> Self {
        Self { topic: topic.to_owned(), subject: subject.into(), value: value.into() }
    }

    /// A fact of [`topic::COMMAND`].
    pub fn command(words: &[Text]) -> Self {
        Self::new(topic::COMMAND, "", Text(words.iter().map(|word| &word[..]).collect::<Vec<_>>().join(&0)))
    }

    pub fn exit_status(status: i32) -> Self {
        Self::new(topic::EXIT_STATUS, "", status.to_string())
    }

    /// The reverse of [`command`](Self::command).
    pub fn words(&self) -> Vec<Text> {
        self.value.split(|&byte| byte == 0).map(Text::from).collect()
    }
}

/// The code of a [degraded](topic::DEGRADED) rank that gave up waiting for the others. Readers do its reduction.
pub const NOT_REDUCED: &str = "not-reduced";
/// The code of an [incomplete](topic::INCOMPLETE) process that died with only some of its counters in a file.
pub const STATE_CUT_SHORT: &str = "state-cut-short";

pub mod topic {
    /// Subject: `iotrace`, `MPI`, `HDF5`, `NetCDF`, `PnetCDF` or `Darshan`. Value: its version.
    pub const VERSION: &str = "version";
    /// Value: the command that started a job of several runs, with a zero byte between its words.
    pub const COMMAND: &str = "command";
    /// Subject: the path of a loaded library.
    pub const LIBRARY: &str = "library";
    /// Subject: a file. Value: `key=value`, a hint that the program gave MPI for it.
    pub const HINT: &str = "hint";
    /// Subject: a file. Value: `key=value`, a hint that MPI said was in effect when the file was closed.
    pub const HINT_IN_EFFECT: &str = "hint-in-effect";
    /// Subject: a symbolic link that a name passed through. Value: the path that it leads to, free of links.
    pub const LINK: &str = "link";
    /// The run renamed files. No subject or value.
    pub const RENAMES: &str = "renames";
    /// The process is a task that a launcher gave a rank without MPI. Subject: the launch's id in hexadecimal. Value:
    /// how many tasks it has.
    pub const TASK: &str = "task";
    /// The process lacked the variables of its job, or of its rank, and was traced all the same. No subject or value.
    pub const ADOPTED: &str = "adopted";
    /// See [`UntracedProgram`](crate::UntracedProgram).
    pub const UNTRACED: &str = "untraced";
    /// Value: the status with which the job's outermost process exited, or 128 plus the signal that it died of.
    pub const EXIT_STATUS: &str = "exit-status";
    /// Tracing degraded, but totals are whole. Subject: a stable code. Value: a sentence.
    pub const DEGRADED: &str = "degraded";
    /// Some I/O is missing from the log. Subject: a stable code. Value: a sentence.
    pub const INCOMPLETE: &str = "incomplete";
    /// The program used an interface that can't be seen into. Subject: a stable code. Value: a sentence.
    pub const BLIND_SPOT: &str = "blind-spot";
    /// The run was read from a log of Darshan. Subject: `darshan log version` or `compression method`.
    pub const DARSHAN: &str = "darshan";
    /// Subject and value: one pair from the metadata of such a log.
    pub const DARSHAN_METADATA: &str = "darshan-metadata";
}

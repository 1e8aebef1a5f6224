//! The `.iotrace` log: its model, writer and reader. `docs/log-format.md` specifies the bytes.
//!
//! A [`Log`] holds runs. A [`Run`] is one MPI launch, or one process without MPI. Records and events stay
//! compressed in memory and are decoded as they are iterated.

mod budget;
mod catch_up;
mod error;
mod events;
mod fact;
mod layer_description;
mod log;
pub mod payload;
mod process;
mod read;
mod records;
mod region;
mod run;
mod schema;
mod section;
mod shared_records;
mod skim;
mod stacks;
mod striping;
mod untraced;

pub use error::{Damage, ReadError};
pub use events::Traced;
pub use fact::{Fact, NOT_REDUCED, STATE_CUT_SHORT, topic};
pub use log::{Log, write_end, write_start};
pub use process::{Ending, Process, Resources, Thread, Traffic};
pub use read::first_job_id;
pub use region::{Region, Visit};
pub use run::{Mount, Run, RunInfo};
pub use schema::Schema;
pub use shared_records::{SharedRecords, children_of, record_key};
pub use skim::skim;
pub use stacks::{Charge, Frame, Source, Stack, Stacks};
pub use striping::{Component, Striping};
pub use untraced::UntracedProgram;

use records::{RecordDecoder, RecordEncoder};

/// The version of the container. New counters, layers, facts and kinds of section need no new one.
const FORMAT_VERSION: u32 = 3;

pub const EXTENSION: &str = "iotrace";

/// A program or a job id as it stands in the name of a log.
pub fn for_file_name(text: &[u8]) -> String {
    let plain = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"._+".contains(&byte) { char::from(byte) } else { '-' }
    };
    let name: String =
        text.iter().take(64).map(plain).skip_while(|&first| matches!(first, '.' | '-')).collect();
    if name.is_empty() { "unknown".to_owned() } else { name }
}

//! From the states of a job's processes to its log: what the library and the command share.
//!
//! ```text
//! a process counts into its mapped `state`; at `MPI_Finalize`, ranks `reduce` theirs into one log
//! a process ends → its Part joins the Job's Spool on this node
//! the last Leader ends, or `iotrace recover` runs → the spool's Contents become a Batch → a log at the Destination
//! ```
//!
//! The library runs this inside signal handlers and fork children. So it takes no lock in memory, and makes its
//! system calls directly, where neither our wrappers nor another tool's see them.

mod account;
mod batch;
mod contents;
mod destination;
mod ending;
mod file_writer;
mod folder;
mod identity;
mod job;
pub mod launch;
mod leader;
mod life;
mod lock;
mod log_name;
pub mod lustre;
mod mailbox;
mod part;
pub mod reduce;
mod scheduler;
mod secrets;
mod snapshot;
mod spool;
mod spooled;
pub mod state;
mod sweep;
pub mod system;
mod untraced;

pub use batch::Batch;
pub use contents::{Contents, Found, Handover};
pub use destination::{Destination, Published};
pub use ending::{Member, Outcome};
pub use file_writer::Fill;
pub use folder::{FileSystem, FolderError, default_state_folder};
pub use identity::{ExitInfo, Identity, Keep};
pub use job::{Job, parse_mode};
pub use leader::{Leader, Presence};
pub use life::{Life, Machine};
pub use lock::Lock;
pub use log_name::{LogName, user_name};
pub use mailbox::Mailbox;
pub use part::{Label, Part};
pub use scheduler::{Scheduled, Task, Tasks, Variables, is_one_of_several_tasks};
pub use secrets::{mask_secrets, mask_value};
pub use snapshot::{Snapshot, SnapshotError};
pub use spool::{Spool, SpoolFile, handover_folder};
pub use spooled::SpooledProcess;
pub use sweep::sweep;
pub use untraced::UntracedNote;

//! From a process's state to its log: the part that the library and `iotrace recover` share.
//!
//! The library runs this inside signal handlers and fork children. So it takes no lock, and makes its system
//! calls directly, where neither our wrappers nor another tool's see them.

mod account;
mod destination;
mod folder;
mod identity;
mod scheduler;
mod secrets;
mod snapshot;
pub mod system;

pub use destination::{Destination, Published, expand_folder, for_file_name};
pub use folder::{FolderError, STATE_EXTENSION, default_state_folder, prepare_state_folder, sweep};
pub use identity::{Farewell, Identity, Keep, Life, Machine};
pub use scheduler::{Scheduled, Tasks, Variables, is_one_of_several_tasks};
pub use secrets::{mask_secrets, mask_value};
pub use snapshot::{Snapshot, SnapshotError};

//! From what a program passes, a path or a descriptor, to the file that it is counted under.
//!
//! A name is absolute and leads to the file that the kernel used. Symbolic links stay as the program wrote
//! them, since resolving them would cost a system call for each open. They are noted for readers to resolve.

mod by_descriptor;
mod by_path;
mod file_system;
mod intern;
mod kernel_names;
mod links;
mod runtime_files;

pub(crate) use by_descriptor::{lookup, lookup_with, of_descriptor};
pub(crate) use by_path::{changing_directory, directory_changed, is_alias, resolve, resolve_as};
pub(crate) use file_system::learn_file_system;
pub(crate) use intern::{member, standard_stream};
pub(crate) use links::note_links;

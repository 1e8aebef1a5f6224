//! After `chroot` the spool is out of reach. So a [`Mailbox`] is mapped before, which fork children inherit.

use std::ffi::{c_char, c_int};

use iotrace_live::{Identity, Mailbox, SpoolFile};

use crate::process::fork::in_vfork_child;
use crate::process::recording::MappedFile;
use crate::process::setup::{self, unique_id};
use crate::process::{Setup, jail, names};
use crate::sys::{ReturnValue, own_stack, pages, wrap};

/// The first that the state folder has room for is taken.
const MAILBOX_LENS: [usize; 3] = [4 << 20, 512 << 10, 64 << 10];

wrap! {
    fn chroot(path: *const c_char) -> c_int => |real| entering(real);
}

/// `real` changes the root folder.
pub(crate) fn entering<R: ReturnValue>(real: impl FnOnce() -> R) -> R {
    let setup = setup::tracing().filter(|_| jail::mailbox().is_none());
    let prepared = setup.and_then(|setup| own_stack::run_small(|| prepare(setup))?);
    let result = names::changing_directory(real);
    if let Some((file, mailbox)) = prepared {
        own_stack::run_small(|| {
            if file.is_reachable() {
                file.remove();
                // SAFETY: the mapping is ours, and nothing else has learnt of it.
                unsafe { pages::unmap(mailbox.0.as_ptr().cast_mut().cast(), size_of_val(mailbox.0)) };
            } else if in_vfork_child() {
                // Its parent is not in the jail, and it can only become another program.
                mailbox.expect_part();
            } else {
                jail::enter(mailbox);
            }
        });
    }
    result
}

fn prepare(setup: &Setup) -> Option<(MappedFile, Mailbox)> {
    let owner = Identity { id: unique_id(), ..setup.membership.identity.clone() };
    let file = MappedFile::new(setup.settings.job.spool(&owner.machine).ok()?, SpoolFile::Mailbox, &owner);
    let words =
        MAILBOX_LENS.into_iter().find_map(|len| file.map(0, len).inspect_err(|_| _ = file.remove()).ok())?;
    Some((file, Mailbox(words)))
}

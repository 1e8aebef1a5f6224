//! After `chroot` the spool is out of reach. So a [`Mailbox`] is mapped before, which fork children inherit.

use std::ffi::{c_char, c_int};

use iotrace_live::{Entry, Identity, Mailbox, Member, Part};
use once_cell::race::OnceBox;

use super::mapped_file::MappedFile;
use super::start::{self, Setup};
use super::{in_vfork_child, names, unique_id, warn};
use crate::sys::wrap::{Outcome, wrap};
use crate::sys::{heap, own_stack};

/// The first that the state folder has room for is taken.
const MAILBOX_LENS: [usize; 3] = [4 << 20, 512 << 10, 64 << 10];

static MAILBOX: OnceBox<Mailbox> = OnceBox::new();

wrap! {
    fn chroot(path: *const c_char) -> c_int => |real| entering(real);
}

/// `Some` in a jail.
pub(crate) fn mailbox() -> Option<Mailbox> {
    MAILBOX.get().copied()
}

/// `real` changes the root folder.
pub(crate) fn entering<R: Outcome>(real: impl FnOnce() -> R) -> R {
    let setup = start::tracing().filter(|_| mailbox().is_none());
    let prepared = setup.and_then(|setup| own_stack::briefly(|| prepare(setup))?);
    let result = real();
    names::directory_changed(false);
    if let Some((file, mailbox)) = prepared {
        own_stack::briefly(|| {
            if file.is_reachable() {
                file.remove();
                // SAFETY: the mapping is ours, and nothing else has learnt of it.
                unsafe { heap::unmap(mailbox.0.as_ptr().cast_mut().cast(), size_of_val(mailbox.0)) };
            } else if in_vfork_child() {
                // Its parent is not in the jail, and it can only become another program.
                mailbox.expect_part();
            } else {
                let _ = MAILBOX.set(Box::new(mailbox));
            }
        });
    }
    result
}

fn prepare(setup: &Setup) -> Option<(MappedFile, Mailbox)> {
    let owner = Identity { id: unique_id(), ..setup.membership.identity.clone() };
    let file = MappedFile::new(setup.settings.job.spool(&owner.machine).ok()?, Entry::Mailbox, &owner);
    let words =
        MAILBOX_LENS.into_iter().find_map(|len| file.map(0, len).inspect_err(|_| _ = file.remove()).ok())?;
    Some((file, Mailbox(words)))
}

/// A program that starts in the jail has no mailbox, so the log says that it is missing.
pub(super) fn note_new_program() {
    mailbox().inspect(|mailbox| mailbox.expect_part());
}

/// The program did not start after all.
pub(super) fn forget_new_program() {
    mailbox().inspect(|mailbox| mailbox.cancel_expected_part());
}

pub(super) fn hand_in(mailbox: Mailbox, member: &Member, part: Option<Part>, leads: bool) {
    let has_part = part.is_some();
    if part.is_none_or(|part| mailbox.post(&part)) {
        (member.remove_state)();
    }
    if leads && has_part {
        warn(format_args!("the log folder is outside this chroot; `iotrace recover` writes the log"));
    }
}

//! Whether the process is in a `chroot` jail, where a [`Mailbox`] stands in for the spool.

use iotrace_live::Mailbox;
use once_cell::race::OnceBox;

static MAILBOX: OnceBox<Mailbox> = OnceBox::new();

/// `Some` in a jail.
pub(crate) fn mailbox() -> Option<Mailbox> {
    MAILBOX.get().copied()
}

/// This process has just changed its root.
pub(crate) fn enter(mailbox: Mailbox) {
    let _ = MAILBOX.set(Box::new(mailbox));
}

/// A program that starts in the jail has no mailbox, so the log says that it is missing.
pub(crate) fn note_new_program() {
    mailbox().inspect(|mailbox| mailbox.expect_part());
}

/// The program did not start after all.
pub(crate) fn forget_new_program() {
    mailbox().inspect(|mailbox| mailbox.cancel_expected_part());
}

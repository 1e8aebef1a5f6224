//! What the log says of the process besides its counts: versions, libraries, and how tracing degraded.

use std::ffi::{CStr, c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use iotrace_counters::Text;
use iotrace_counters::state::State;
use iotrace_live::Keep;
use iotrace_logfmt::{Fact, topic};

use super::settings::Settings;
use super::storage::Storage;
use super::{follow, start, warn};
use crate::sys::own_stack;

/// Keeps a fact in the state, so that it reaches the log however the process ends. Each call takes up room.
pub(crate) fn note(topic: &str, subject: &[u8], value: &[u8]) {
    if let Some(process) = super::current() {
        own_stack::briefly(|| vec![Fact::new(topic, subject, value)].keep_in(&process.state));
    }
}

/// Something that we can't see into, of which the log must tell.
pub(crate) struct BlindSpot {
    code: &'static str,
    text: &'static str,
    /// The id of the state that it was last noted in.
    noted_in: AtomicU64,
}

impl BlindSpot {
    pub(crate) const fn new(code: &'static str, text: &'static str) -> Self {
        Self { code, text, noted_in: AtomicU64::new(0) }
    }

    /// Cheap after the first time.
    pub(crate) fn note(&self) {
        let state = super::current().map_or(0, |process| process.first_identity.id);
        if self.noted_in.load(Relaxed) != state && self.noted_in.swap(state, Relaxed) != state {
            note(topic::BLIND_SPOT, self.code.as_bytes(), self.text.as_bytes());
        }
    }
}

pub(super) fn keep_first(state: &State, settings: &Settings, storage: &Storage) {
    let mut facts = vec![Fact::new(topic::VERSION, "iotrace", env!("CARGO_PKG_VERSION"))];
    if !settings.ignored.is_empty() {
        let names = settings.ignored.join(" and ");
        let text = format!("the value of {names} makes no sense, so the default is used");
        warn(format_args!("{text}"));
        facts.push(Fact::new(topic::DEGRADED, "bad-setting", text));
    }
    if let Some(fault) = storage.fault() {
        let folder = settings.job.state_folder();
        let text = format!(
            "can't keep state in {folder} ({fault}), so a kill would lose the log; set IOTRACE_STATEDIR"
        );
        warn(format_args!("{text}"));
        facts.push(Fact::new(topic::DEGRADED, "no-state-file", text));
    }
    facts.keep_in(state);
}

/// Adds the libraries that the state doesn't list yet. It takes the loader's lock: not for signal handlers or
/// fork children.
pub(super) fn keep_libraries(state: &State) {
    unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _size: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description, and the list that it was given below.
        let (name, paths) = unsafe { ((*info).dlpi_name, &mut *paths.cast::<Vec<u8>>()) };
        // SAFETY: as above.
        let path = if name.is_null() { &[] } else { unsafe { CStr::from_ptr(name) }.to_bytes_with_nul() };
        // Nothing is allocated while the loader's lock is held, so running out of memory can't leave it held.
        if path.starts_with(b"/") && paths.capacity() - paths.len() >= path.len() {
            paths.extend(path);
        }
        0
    }
    own_stack::briefly(|| {
        let mut paths = Vec::<u8>::with_capacity(32 << 10);
        // SAFETY: `visit` takes the pointer for what it is, and only during this call.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut paths).cast()) };
        let known: Vec<_> = <Vec<Fact>>::kept_in(state.view()).flatten().map(|fact| fact.subject).collect();
        let new = paths
            .split(|&byte| byte == 0)
            .map(Text::from)
            .filter(|path| !path.is_empty() && !known.contains(path));
        new.map(|path| Fact::new(topic::LIBRARY, path, "")).collect::<Vec<_>>().keep_in(state)
    });
}

#[cold]
pub(crate) fn report_panic() {
    static REPORTED: AtomicBool = AtomicBool::new(false);
    if REPORTED.swap(true, Relaxed) {
        return;
    }
    let text = "an internal error in iotrace kept some calls from being counted; the program is not affected";
    warn(format_args!("{text}"));
    if let Some(process) = start::tracing().and_then(|setup| follow(&setup.anchor.current)) {
        process.state.mark_active();
        note(topic::INCOMPLETE, b"internal-error", text.as_bytes());
    }
}

/// Panics in a build that was made to show that a panic does no harm.
#[inline(always)]
pub(crate) fn fail_if_asked() {
    #[cfg(feature = "panics")]
    {
        static CALLS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
        assert!(CALLS.fetch_add(1, Relaxed) % 3 != 2, "every third count fails in this build");
    }
}

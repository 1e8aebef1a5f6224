//! Non-blocking requests. They are counted once a wait has carried them out, since they may yet be cancelled.

use std::collections::BTreeMap;
use std::ffi::c_int;

use iotrace_counters::Direction;
use parking_lot::Mutex;

use crate::layers::library_layer::{CallEntry, FinishedCall, Target, element};

/// `NC_REQ_NULL` as an id, and `NC_REQ_ALL`, `NC_GET_REQ_ALL` and `NC_PUT_REQ_ALL` in place of a count.
pub(super) const NO_REQUEST: c_int = -1;
const ALL: c_int = -1;
const ALL_READS: c_int = -2;
const ALL_WRITES: c_int = -3;

pub(super) struct Posted {
    pub(super) direction: Direction,
    pub(super) variable: Target,
    pub(super) call: FinishedCall,
    pub(super) count: Box<dyn FnOnce(CallEntry) + Send>,
}

/// By id; under `None` if the program did not ask for one. The lock is held across no call.
#[derive(Default)]
pub(super) struct Requests(Mutex<BTreeMap<Option<c_int>, Vec<Posted>>>);

/// The requests that a wait or a cancellation names.
pub(super) enum Named {
    Listed(Vec<c_int>),
    All(Option<Direction>),
}

impl Named {
    /// Asked before the call, which overwrites the ids.
    ///
    /// # Safety
    /// These are the arguments of such a call.
    pub(super) unsafe fn by(count: c_int, ids: usize) -> Self {
        match count {
            ALL => Self::All(None),
            ALL_READS => Self::All(Some(Direction::Read)),
            ALL_WRITES => Self::All(Some(Direction::Write)),
            _ => {
                // SAFETY: as the caller promises.
                Self::Listed((0..count.max(0) as usize).map_while(|at| unsafe { element(ids, at) }).collect())
            }
        }
    }
}

impl Requests {
    pub(super) fn add(&self, id: Option<c_int>, posted: Posted) {
        self.0.lock().entry(id).or_default().push(posted);
    }

    /// Counts them as done, or else counts only the calls that posted them.
    pub(super) fn settle(&self, named: &Named, are_done: bool) {
        let mut pending = self.0.lock();
        let taken: Vec<_> = match named {
            Named::Listed(ids) => ids.iter().filter_map(|&id| pending.remove(&Some(id))).flatten().collect(),
            Named::All(wanted) => {
                let is_wanted = |posted: &mut Posted| wanted.is_none_or(|wanted| wanted == posted.direction);
                pending.values_mut().flat_map(|list| list.extract_if(.., is_wanted)).collect()
            }
        };
        if let Named::All(_) = named {
            pending.retain(|_, list| !list.is_empty());
        }
        drop(pending);
        for Posted { variable, call, count, .. } in taken {
            call.record(variable, |entry| if are_done { count(entry) } else { entry.meta() });
        }
    }
}

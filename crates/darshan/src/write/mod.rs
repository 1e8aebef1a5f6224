//! The writer: version 3.41 in zlib, with only what darshan-parser, PyDarshan and Drishti all open.

mod describe;
mod modules;

use std::io::{self, Write};

use iotrace_logfmt::Run;

use self::modules::Contents;
use crate::header::{self, CURRENT, SLOTS, Slot};
use crate::module::Module;
use crate::region::Span;

/// Groups the runs of one job into Darshan logs, the largest launch first.
///
/// A log has one set of ranks. So each MPI launch gets its own, and all other processes share one, as a rank each.
pub fn split(runs: &[Run]) -> Vec<Vec<&Run>> {
    let (mut alone, serial): (Vec<_>, Vec<_>) =
        runs.iter().partition(|run| run.info.mpi || run.is_from_darshan());
    alone.sort_by_key(|run| std::cmp::Reverse(run.info.ranks));
    alone.into_iter().map(|run| vec![run]).chain([serial]).filter(|group| !group.is_empty()).collect()
}

/// Writes one of the groups that [`split`] makes.
pub fn write(runs: &[&Run], out: &mut impl Write) -> io::Result<()> {
    let mut job = describe::job(runs);
    let contents = Contents::of(runs, &job);
    describe::put_used_mounts_first(&mut job, contents.files());

    let mut regions = Vec::new();
    let mut offset = header::LEN as u64;
    let mut place = |region: Vec<u8>| {
        let span = Span { offset, len: region.len() as u64 };
        offset += span.len;
        regions.push(region);
        span
    };
    place(job.encode());
    let names = place(contents.names.encode());
    let slots: [Slot; SLOTS] = std::array::from_fn(|slot| {
        let module = Module::in_slot(slot, CURRENT);
        let (version, region) = contents.encode(module);
        if region.is_empty() {
            return Slot { module, span: Span::default(), version: 0, partial: false };
        }
        Slot { module, span: place(region), version, partial: describe::is_partial(module, runs) }
    });
    out.write_all(&header::encode(names, &slots))?;
    regions.iter().try_for_each(|region| out.write_all(region))
}

//! The writer: version 3.41 in zlib, with only what darshan-parser, PyDarshan and Drishti all open.

mod describe;
mod modules;
mod ordered_events;

use std::io::{self, Seek, SeekFrom, Write};

use iotrace_logfmt::Run;

use self::modules::Contents;
use crate::header::{self, CURRENT, SLOTS, Slot};
use crate::module::Module;
use crate::region::{RegionWriter, Span};

/// Groups the runs of one job into Darshan logs, the largest launch first.
///
/// A log has one set of ranks. So each MPI launch gets its own, and all other processes share one, as a rank each.
pub fn split(runs: &[Run]) -> Vec<Vec<&Run>> {
    let (mut alone, serial): (Vec<_>, Vec<_>) =
        runs.iter().partition(|run| run.info.mpi || run.is_from_darshan());
    alone.sort_by_key(|run| std::cmp::Reverse(run.info.ranks));
    alone.into_iter().map(|run| vec![run]).chain([serial]).filter(|group| !group.is_empty()).collect()
}

/// Writes one of the groups that [`split`] makes. The header tells where all else lies, and so is written last.
pub fn write(runs: &[&Run], out: &mut (impl Write + Seek)) -> io::Result<()> {
    let mut job = describe::job(runs);
    let contents = Contents::of(runs, &job);
    describe::put_used_mounts_first(&mut job, contents.files());

    let mut offset = out.seek(SeekFrom::Start(header::LEN as u64))?;
    let mut add_region = |fill: &mut dyn FnMut(&mut RegionWriter)| {
        let mut region = RegionWriter::new(out);
        fill(&mut region);
        let span = Span { offset, len: region.finish()? };
        offset += span.len;
        io::Result::Ok(span)
    };
    add_region(&mut |region| job.encode(region))?;
    let names = add_region(&mut |region| contents.names.encode(region))?;
    let mut slots: [Slot; SLOTS] = std::array::from_fn(|slot| Slot {
        module: Module::in_slot(slot, CURRENT),
        span: Span::default(),
        version: 0,
        partial: false,
    });
    for slot in &mut slots {
        let (module, mut version) = (slot.module, 0);
        let span = add_region(&mut |region| version = contents.encode(module, region))?;
        if span.len > 0 {
            *slot = Slot { module, span, version, partial: describe::is_partial(module, runs) };
        }
    }
    out.rewind()?;
    out.write_all(&header::encode(names, &slots))
}

//! Darshan does not link its layers, so the same seconds appear under HDF5, MPI-IO and POSIX.
//!
//! To count them once, time on a file is taken to lie inside the higher layers' time on that file, as far as it fits.

use std::collections::HashMap;

use iotrace_counters::{Layer, Record, Totals};

use crate::module::Module;

const DEPTHS: usize = 3;

/// Modules must be read in this order: from the program towards the kernel.
pub(super) fn depth(module: Module) -> usize {
    match module {
        Module::Counters(Layer::H5f | Layer::H5d | Layer::PnetcdfFile | Layer::PnetcdfVar) => 0,
        Module::Counters(Layer::MpiIo) => 1,
        _ => DEPTHS - 1,
    }
}

/// By the hash of a file's name: its time over all ranks, at each depth that has layers below it.
#[derive(Default)]
pub(super) struct Nesting(HashMap<u64, [i64; DEPTHS - 1]>);

impl Nesting {
    pub(super) fn totals_of(&mut self, record: &Record) -> Totals {
        let totals = Totals::of(record);
        let (file, depth) = (Record::id_of(record.file_name()), depth(Module::Counters(record.layer)));
        let above = self.0.get(&file).and_then(|times| times[..depth].iter().max().copied());
        if depth < DEPTHS - 1 {
            let time = &mut self.0.entry(file).or_default()[depth];
            *time = time.saturating_add(totals.nanos());
        }
        Totals { nested_nanos: above.unwrap_or(0).min(totals.nanos()).max(0), ..totals }
    }
}

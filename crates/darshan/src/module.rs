//! Darshan's modules, and the slot that each has in a log's header.

use std::fmt;

use iotrace_counters::Layer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Module {
    Counters(Layer),
    Dxt(Layer),
    Heatmap,
    Lustre,
    /// Not interpreted, and describes the machine or MPI's messages.
    Context(&'static str),
    /// Not interpreted, and counts I/O.
    Storage(&'static str),
    Unknown(usize),
}

/// From slot 1 on, in the order of version 3.41, each with the log version that gave it a slot.
const SLOTS: [(Module, u16); 17] = [
    (Module::Counters(Layer::POSIX), 300),
    (Module::Counters(Layer::MPI_IO), 300),
    (Module::Counters(Layer::H5F), 300),
    (Module::Counters(Layer::H5D), 320),
    (Module::Counters(Layer::PNETCDF_FILE), 300),
    (Module::Counters(Layer::PNETCDF_VAR), 341),
    (Module::Context("BG/Q"), 300),
    (Module::Lustre, 300),
    (Module::Counters(Layer::STDIO), 300),
    (Module::Dxt(Layer::POSIX), 300),
    (Module::Dxt(Layer::MPI_IO), 300),
    (Module::Storage("MDHIM"), 300),
    (Module::Context("APXC"), 320),
    (Module::Context("APMPI"), 320),
    (Module::Heatmap, 320),
    (Module::Storage("DFS"), 341),
    (Module::Storage("DAOS"), 341),
];

impl Module {
    pub(crate) fn in_slot(slot: usize, log_version: u16) -> Self {
        let mut present = SLOTS.iter().filter(|&&(_, since)| since <= log_version);
        slot.checked_sub(1).and_then(|index| present.nth(index)).map_or(Self::Unknown(slot), |entry| entry.0)
    }

    /// The subject of the fact which says that this module ran out of room.
    pub(crate) fn partial_code(self) -> String {
        format!("partial-{self}")
    }
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Counters(layer) => out.write_str(layer.module()),
            Self::Dxt(layer) => write!(out, "DXT_{}", layer.module().replace('-', "")),
            Self::Heatmap => out.write_str("HEATMAP"),
            Self::Lustre => out.write_str("LUSTRE"),
            Self::Context(name) | Self::Storage(name) => out.write_str(name),
            Self::Unknown(slot) => write!(out, "SLOT_{slot}"),
        }
    }
}

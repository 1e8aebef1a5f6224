//! The HEATMAP module: one rank's bytes over time, in one layer.

use iotrace_counters::{Heatmap, Layer};

use crate::error::Fault;
use crate::hash::id_of;
use crate::region::{Region, RegionWriter, float, float_word};
use crate::seconds::{self, Origin};

pub(crate) const VERSION: u32 = 1;
/// PyDarshan's summary crashes on a heatmap of any other layer.
pub(crate) const LAYERS: [Layer; 3] = [Layer::POSIX, Layer::MPI_IO, Layer::STDIO];

/// The record id and the name that Darshan gives the heatmaps of a layer.
pub fn identity(layer: Layer) -> (u64, String) {
    let name = format!("heatmap:{}", layer.module().replace('-', ""));
    (id_of(name.as_bytes()), name)
}

/// What follows the id and rank. `None` for a heatmap of a module that we don't interpret.
pub(crate) fn decode(region: &mut Region, id: u64, origin: Origin) -> Result<Option<Heatmap>, Fault> {
    let [width, bins, _write_pointer, _read_pointer] = region.array()?;
    let bin_nanos = seconds::to_nanos(float(width));
    if bin_nanos <= 0 {
        return Err(Fault::Malformed("the width of a bin is impossible"));
    }
    let written = region.words(bins)?.collect();
    let read = region.words(bins)?.collect();
    let layer = LAYERS.into_iter().find(|&layer| identity(layer).0 == id);
    Ok(layer.map(|layer| Heatmap { layer, start: origin.0, bin_nanos, read, written }))
}

pub(crate) fn encode(heatmap: &Heatmap, rank: u32, region: &mut RegionWriter) {
    let (id, width) = (identity(heatmap.layer).0, seconds::from_nanos(heatmap.bin_nanos));
    region.words([id as i64, rank.into(), float_word(width), heatmap.written.len() as i64, 0, 0]);
    region.words(heatmap.written.iter().chain(&heatmap.read).copied());
    region.end_record();
}

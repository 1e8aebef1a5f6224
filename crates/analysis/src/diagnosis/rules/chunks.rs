//! What the rules on chunks share: a dataset's geometry, and fixes with their values worked out.

use iotrace_counters::{Family, Text};

use super::cost::CallsAndBytes;
use super::prelude::*;
use crate::diagnosis::caller::ArrayInterface;
use crate::units::{command, last_part};

const DIMENSIONS: usize = 5;
/// A better chunk is of this many bytes at least, and at most.
const LEAST_BYTES: f64 = (64 << 10) as f64;
const MOST_BYTES: f64 = (1 << 20) as f64;
/// A cache above this size is no fix.
pub(super) const LARGEST_CACHE: f64 = (512 << 20) as f64;

/// Extents are in elements, the slowest dimension first.
pub(super) struct Chunks<'a> {
    group: &'a FileGroupStats,
    pub(super) extents: Vec<f64>,
    pub(super) bytes: f64,
    /// The size of all chunks that each transfer touched, added up.
    pub(super) touched: f64,
    pub(super) asked: CallsAndBytes,
    pub(super) beneath: CallsAndBytes,
}

impl<'a> Chunks<'a> {
    /// `None` unless the group is of chunked datasets.
    pub(super) fn of(context: &RuleContext, group: &'a FileGroupStats) -> Option<Self> {
        let extents = Some(extents(group, Counter::CHUNK_SIZE)).filter(|extents| !extents.is_empty())?;
        let bytes = extents.iter().product::<f64>() * group.get(Counter::DATATYPE_SIZE).max(1.0);
        let touched = match context.measures(group, Counter::CHUNK_BYTES_TOUCHED) {
            true => group.get(Counter::CHUNK_BYTES_TOUCHED),
            false => {
                bytes
                    * selections(group)
                        .map(|(selection, count)| count * spanned(&selection, &extents))
                        .sum::<f64>()
            }
        };
        Some(Self {
            group,
            extents,
            bytes,
            touched,
            asked: CallsAndBytes::of(group),
            beneath: CallsAndBytes::beneath(context, group)?,
        })
    }

    pub(super) fn evidence(&self) -> String {
        let selection = selections(self.group)
            .next()
            .map(|(extents, _)| format!(", mostly as {}", joined(&extents, "×")));
        let cache = Some(self.group.get(Counter::CHUNK_CACHE_BYTES)).filter(|&cache| cache > 0.0);
        format!(
            "Chunks are {} ({}){}. {} selected {}{}, and touched {} of chunks. The file system got {}.",
            joined(&self.extents, "×"),
            bytes(self.bytes),
            cache.map(|cache| format!(", and the cache has {}", bytes(cache))).unwrap_or_default(),
            counted(self.asked.calls, "transfer"),
            bytes(self.asked.bytes),
            selection.unwrap_or_default(),
            bytes(self.touched),
            self.beneath,
        )
    }

    /// Whether a process comes back to chunks that it has used, which is all that a cache can help with.
    pub(super) fn are_revisited(&self) -> bool {
        let whole = self.group.get(Counter::DATASPACE_NPOINTS) * self.group.get(Counter::DATATYPE_SIZE);
        self.touched >= 2.0 * whole * self.group.uses
    }

    /// The size of the chunks that one transfer touches.
    pub(super) fn bytes_of_one_transfer(&self) -> f64 {
        self.touched / self.asked.calls.max(1.0)
    }

    pub(super) fn cache_advice(&self, context: &RuleContext, needed: f64) -> String {
        let mib = ((needed / MOST_BYTES).ceil().clamp(1.0, 1e9) as u64).next_power_of_two();
        let size = mib << 20;
        let fix = match context.caller(self.group).array_interface() {
            ArrayInterface::Hdf5 => format!("H5Pset_chunk_cache(dapl, 10007, {mib} << 20, 0.75)"),
            ArrayInterface::H5py => format!("h5py.File(..., rdcc_nbytes={mib} * 2**20)"),
            ArrayInterface::Netcdf => {
                format!("nc_set_var_chunk_cache(ncid, varid, {mib} << 20, 10007, 0.75)")
            }
            ArrayInterface::NetcdfFortran => format!("nf90_open(..., cache_size={size})"),
            ArrayInterface::NetcdfPython => format!("variable.set_var_chunk_cache({mib} * 2**20)"),
            ArrayInterface::Nccopy => format!("nccopy -h {mib}M"),
            ArrayInterface::Nco => format!("--cnk_csh={size}"),
            ArrayInterface::Cdo => format!("export CDI_CHUNK_CACHE={size}"),
        };
        format!("Make the chunk cache larger: {fix}.")
    }

    pub(super) fn shape_advice(&self, context: &RuleContext) -> String {
        let (mut better, name) = (self.better_extents(), self.group.merged.member_name().unwrap_or_default());
        let is_written = self.group.get(Counter::BYTES_WRITTEN) >= self.asked.bytes / 2.0;
        let word = |name: &[u8], rest: String| command(&[Text([name, b":", rest.as_bytes()].concat())]);
        let list = joined(&better, ", ");
        let fix = match (context.caller(self.group).array_interface(), is_written) {
            (ArrayInterface::Hdf5, true) => format!("H5Pset_chunk with {{{list}}}"),
            (ArrayInterface::H5py, true) => {
                format!("chunks=({list}{})", if better.len() == 1 { "," } else { "" })
            }
            (ArrayInterface::Hdf5 | ArrayInterface::H5py, false) => {
                format!("h5repack -l {} IN OUT", word(name, format!("CHUNK={}", joined(&better, "x"))))
            }
            (ArrayInterface::Netcdf, true) => format!("nc_def_var_chunking with {{{list}}}"),
            (ArrayInterface::NetcdfPython, true) => format!("chunksizes=[{list}]"),
            (ArrayInterface::NetcdfFortran, true) => {
                better.reverse();
                format!("chunksizes=[{}] in nf90_def_var", joined(&better, ", "))
            }
            _ => format!("nccopy -c {} IN OUT", word(last_part(name), joined(&better, ","))),
        };
        format!(
            "{} chunks that suit the transfers: {fix}.",
            if is_written { "Write it in" } else { "Rewrite the file once, in" }
        )
    }

    /// The most frequent selection, cut or widened to a size that is worth a call.
    fn better_extents(&self) -> Vec<f64> {
        let (whole, element) =
            (extents(self.group, Counter::DATASPACE_SIZE), self.group.get(Counter::DATATYPE_SIZE).max(1.0));
        let fits = |extents: &Vec<f64>| extents.len() == self.extents.len();
        let mut chunk = selections(self.group)
            .map(|selection| selection.0)
            .chain([whole.clone()])
            .find(fits)
            .unwrap_or(self.extents.clone());
        let size = |chunk: &[f64]| chunk.iter().product::<f64>() * element;
        while let Some(at) =
            chunk.iter().position(|&extent| extent > 1.0).filter(|_| size(&chunk) > MOST_BYTES)
        {
            chunk[at] = (chunk[at] * MOST_BYTES / size(&chunk)).floor().max(1.0);
        }
        let limit = |at: usize| whole.get(at).filter(|_| fits(&whole)).copied().unwrap_or(f64::MAX);
        let narrowest = |chunk: &[f64]| {
            (0..chunk.len())
                .rev()
                .filter(|&at| chunk[at] < limit(at))
                .min_by(|&one, &other| chunk[one].total_cmp(&chunk[other]))
        };
        while let Some(at) = narrowest(&chunk).filter(|_| size(&chunk) < LEAST_BYTES) {
            chunk[at] = (2.0 * chunk[at]).min(limit(at));
        }
        chunk
    }
}

fn extents(group: &FileGroupStats, fastest_first: Family) -> Vec<f64> {
    fastest_first.iter().rev().map(|extent| group.get(extent)).filter(|&extent| extent > 0.0).collect()
}

/// The extents of the most frequent regular selections, and their counts.
fn selections(group: &FileGroupStats) -> impl Iterator<Item = (Vec<f64>, f64)> {
    let selections = group.merged.accesses().map(|access| {
        let lengths = access.shape[..DIMENSIONS].iter().rev().filter(|&&length| length > 0);
        (lengths.map(|&length| length as f64).collect::<Vec<_>>(), access.count as f64)
    });
    selections.filter(|(extents, _)| !extents.is_empty())
}

/// The fewest chunks that a selection can touch.
fn spanned(selection: &[f64], chunk: &[f64]) -> f64 {
    selection.iter().zip(chunk).map(|(length, extent)| (length / extent).ceil()).product()
}

fn joined(extents: &[f64], between: &str) -> String {
    extents.iter().map(f64::to_string).collect::<Vec<_>>().join(between)
}

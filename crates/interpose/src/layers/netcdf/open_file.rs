//! What we know of an open file and its variables, which a program may use by their numbers alone.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use iotrace_counters::{Counter, Layer};

use super::api::{Api, Format, VariableId};
use crate::layers::library_layer::{self, CallEntry, FinishedCall, Handles, Target, signed};

/// All atomics here are relaxed: netCDF is not thread-safe, so the program orders its calls.
pub(super) struct OpenFile {
    pub(super) target: Target,
    pub(super) format: Format,
    pub(super) is_parallel: bool,
    /// Whether it has gone back to define mode.
    pub(super) is_redefined: AtomicBool,
    /// A parallel classic file has one access mode for all its variables.
    pub(super) is_collective: AtomicBool,
    /// By dimension: the length that the program, or netCDF itself, was last told.
    pub(super) lengths_seen: Handles<c_int, u64>,
    variables: Handles<VariableId, Arc<Variable>>,
}

pub(super) struct Variable {
    pub(super) target: Target,
    pub(super) element_bytes: u64,
    pub(super) dimensions: Vec<Dimension>,
    pub(super) is_collective: AtomicBool,
    pub(super) is_filled: AtomicBool,
    is_storage_known: AtomicBool,
}

#[derive(Clone, Copy)]
pub(super) enum Dimension {
    Fixed { length: u64 },
    Unlimited { id: c_int },
}

impl OpenFile {
    pub(super) fn new(target: Target, format: Format, is_parallel: bool) -> Self {
        let (is_redefined, is_collective, lengths_seen, variables) = Default::default();
        Self { target, format, is_parallel, is_redefined, is_collective, lengths_seen, variables }
    }

    /// Counts a call that named no variable of this file.
    pub(super) fn count_failure(&self, ended: FinishedCall) {
        ended.in_layer(Layer::NETCDF_FILE).record(self.target, |entry| entry.failed(Counter::FAILED_OTHERS));
    }

    /// The variable that the call `ended` used. What it looks like is counted when it is first seen.
    pub(super) fn variable(&self, api: &Api, id: VariableId, ended: &FinishedCall) -> Option<Arc<Variable>> {
        self.variables.get(id).or_else(|| {
            let variable = Arc::new(self.describe(api, id)?);
            ended
                .part(0, 0, 1)
                .in_layer(Layer::NETCDF_VAR)
                .record(variable.target, |entry| variable.count_shape(entry));
            self.variables.insert(id, variable.clone());
            Some(variable)
        })
    }

    fn describe(&self, api: &Api, id: VariableId) -> Option<Variable> {
        let definition = api.definition(id, self.format)?;
        let unlimited = api.unlimited_dimensions(id.group, self.format)?;
        let describe = |&dimension| match unlimited.contains(&dimension) {
            true => Some(Dimension::Unlimited { id: dimension }),
            false => api.length(id.group, dimension).map(|length| Dimension::Fixed { length }),
        };
        let (is_collective, is_filled, is_storage_known) = Default::default();
        Some(Variable {
            target: library_layer::member(self.target, &definition.name)?,
            element_bytes: definition.element_bytes,
            dimensions: definition.dimensions.iter().map(describe).collect::<Option<_>>()?,
            is_collective,
            is_filled,
            is_storage_known,
        })
    }

    /// Counts how a variable is stored, once.
    ///
    /// # Safety
    /// The call `ended` has read or written the variable.
    pub(super) unsafe fn count_storage(
        &self,
        api: &Api,
        id: VariableId,
        variable: &Variable,
        ended: &FinishedCall,
    ) {
        if variable.is_storage_known.swap(true, Relaxed) {
            return;
        }
        // SAFETY: as the caller promises.
        let storage = unsafe { api.storage(id, self.format, variable.dimensions.len()) };
        variable.is_filled.store(storage.is_filled, Relaxed);
        // netCDF makes a filtered variable collective without being asked.
        variable.is_collective.fetch_or(self.is_parallel && storage.filters > 0, Relaxed);
        ended.part(0, 0, 1).record(variable.target, |entry| {
            for (counter, &size) in Counter::CHUNK_SIZE.iter().zip(storage.chunk.iter().rev()) {
                entry.count(counter, signed(size as u64));
            }
            entry.count(Counter::FILTERS, signed(storage.filters as u64));
            entry.count(Counter::DEFLATE_LEVEL, storage.deflate_level.into());
            entry.count(Counter::CHUNK_CACHE_BYTES, signed(storage.cache_bytes as u64));
        });
    }

    /// The length of a dimension, just after a transfer for which netCDF has looked it up.
    pub(super) fn length(&self, api: &Api, group: c_int, dimension: Dimension) -> u64 {
        match dimension {
            Dimension::Fixed { length } => Some(length),
            Dimension::Unlimited { id } if self.is_parallel && self.format.is_hdf5 => {
                self.lengths_seen.get(id)
            }
            Dimension::Unlimited { id } => api.length(group, id),
        }
        .unwrap_or(0)
    }
}

impl Variable {
    fn count_shape(&self, entry: CallEntry) {
        let fixed = self.dimensions.iter().filter_map(|&dimension| match dimension {
            Dimension::Fixed { length } => Some(length),
            Dimension::Unlimited { .. } => None,
        });
        entry.count(Counter::NDIMS, self.dimensions.len() as i64);
        entry.count(Counter::NPOINTS, signed(fixed.fold(1, u64::saturating_mul)));
        entry.count(Counter::DATATYPE_SIZE, signed(self.element_bytes));
        let is_record = matches!(self.dimensions.first(), Some(Dimension::Unlimited { .. }));
        entry.count(Counter::IS_RECORD_VAR, is_record.into());
    }
}

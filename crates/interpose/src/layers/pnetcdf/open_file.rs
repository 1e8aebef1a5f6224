//! What we know of an open file and its variables, which a program may use by their numbers alone.

use std::ffi::c_int;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use iotrace_counters::{Counter, Direction, Layer};

use super::api::Api;
use super::requests::Requests;
use crate::layers::library_layer::{self, FinishedCall, Handles, Target, signed};

pub(super) struct OpenFile {
    pub(super) id: c_int,
    pub(super) target: Target,
    pub(super) requests: Requests,
    /// Whether it has gone back to define mode. Relaxed: the program orders its calls on a file.
    pub(super) is_redefined: AtomicBool,
    variables: Handles<c_int, Arc<Variable>>,
    /// How much of PnetCDF's own totals has been counted, by direction. Relaxed: each stands on its own.
    counted: [AtomicI64; 2],
}

pub(super) struct Variable {
    pub(super) target: Target,
    pub(super) element_bytes: u64,
    pub(super) rank: usize,
    /// Leaving out the unlimited dimension.
    points: u64,
    /// The unlimited dimension, if the variable has it.
    records: Option<c_int>,
}

impl OpenFile {
    pub(super) fn new(id: c_int, target: Target) -> Self {
        let (requests, is_redefined, variables, counted) = Default::default();
        Self { id, target, requests, is_redefined, variables, counted }
    }

    /// Asked at every call on the file, and not only at its close, so that a job that is killed keeps most of it.
    pub(super) fn uncounted_bytes(&self, api: &Api) -> [i64; 2] {
        Direction::BOTH.map(|direction| {
            let total = api.bytes_moved(self.id, direction).unwrap_or(0);
            (total - self.counted[direction as usize].fetch_max(total, Relaxed)).max(0)
        })
    }

    /// Counts a call that named no variable of this file.
    pub(super) fn count_failure(&self, ended: FinishedCall) {
        ended.in_layer(Layer::PNETCDF_FILE).record(self.target, |entry| entry.failed(Counter::FAILED_OTHERS));
    }

    /// The variable that the call `ended` used. What it looks like is counted when it is first seen.
    pub(super) fn variable(&self, api: &Api, id: c_int, ended: &FinishedCall) -> Option<Arc<Variable>> {
        self.variables.get(id).or_else(|| {
            let variable = Arc::new(self.describe(api, id)?);
            ended.part(0, 0, 1).record(variable.target, |entry| {
                entry.count(Counter::NDIMS, variable.rank as i64);
                entry.count(Counter::NPOINTS, signed(variable.points));
                entry.count(Counter::DATATYPE_SIZE, signed(variable.element_bytes));
                entry.count(Counter::IS_RECORD_VAR, variable.records.is_some().into());
            });
            self.variables.insert(id, variable.clone());
            Some(variable)
        })
    }

    fn describe(&self, api: &Api, id: c_int) -> Option<Variable> {
        let definition = api.definition(self.id, id)?;
        let records = api
            .unlimited_dimension(self.id)
            .filter(|unlimited| definition.dimensions.first() == Some(unlimited));
        let mut fixed = definition.dimensions.iter().skip(records.is_some().into());
        Some(Variable {
            target: library_layer::member(self.target, &definition.name)?,
            element_bytes: definition.element_bytes,
            rank: definition.dimensions.len(),
            points: fixed.try_fold(1_u64, |points, &dimension| {
                Some(points.saturating_mul(api.length(self.id, dimension)?))
            })?,
            records,
        })
    }

    /// The elements that `variable` has now.
    pub(super) fn points_of(&self, api: &Api, variable: &Variable) -> u64 {
        let records = variable.records.map_or(1, |dimension| api.length(self.id, dimension).unwrap_or(0));
        variable.points.saturating_mul(records)
    }
}

//! What we know of a variable, which a program may use by its number alone.

use std::ffi::c_int;
use std::sync::Arc;

use iotrace_counters::{Counter, Layer};

use super::api::Api;
use super::files::File;
use super::{Pnetcdf, SUCCESS, wrap};
use crate::layers::library_layer::{self, Ended, Target, signed, timed};

pub(super) struct Variable {
    pub(super) target: Target,
    pub(super) element_bytes: u64,
    pub(super) rank: usize,
    /// Leaving out the unlimited dimension.
    points: u64,
    /// The unlimited dimension, if the variable has it.
    records: Option<c_int>,
}

wrap! {
    fn ncmpi_def_var(file: c_int, name: usize, datatype: c_int, rank: c_int, dimensions: usize, id: *mut c_int) = |real| open(file, id, real);
    fn ncmpi_inq_varid(file: c_int, name: usize, id: *mut c_int) = |real| open(file, id, real);
}

/// # Safety
/// If `real` succeeds, it has stored the variable's id at `id`, unless that is null.
unsafe fn open(file: c_int, id: *const c_int, real: &dyn Fn() -> c_int) -> c_int {
    let Some((pnetcdf, file)) = Pnetcdf::file(file).filter(|_| !id.is_null()) else { return real() };
    timed(Layer::PnetcdfVar, Some(file.target), real, |status, ended| {
        // SAFETY: as the caller promises.
        match (status == SUCCESS).then(|| file.variable(&pnetcdf.api, unsafe { *id }, &ended)).flatten() {
            Some(variable) => ended.record(variable.target, |entry| entry.open()),
            None => file.count_failure(ended),
        }
    })
}

impl File {
    /// Counts a call that named no variable of this file.
    pub(super) fn count_failure(&self, ended: Ended) {
        ended.in_layer(Layer::PnetcdfFile).record(self.target, |entry| entry.failed(Counter::FAILED_OTHERS));
    }

    /// The variable that the call `ended` used. What it looks like is counted when it is first seen.
    pub(super) fn variable(&self, api: &Api, id: c_int, ended: &Ended) -> Option<Arc<Variable>> {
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

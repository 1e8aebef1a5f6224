//! Calls on one variable.

use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;

use iotrace_counters::{Counter, Direction, Layer};

use super::api::{SUCCESS, VariableId};
use super::function::Form;
use super::open_file::{OpenFile, Variable};
use super::{Arguments, Netcdf, Real};
use crate::layers::library_layer::{Subarray, element, signed, timed};

/// `NC_ERANGE`: some value did not fit its type, but all were moved.
const OUT_OF_RANGE: c_int = -60;
/// `NC_COLLECTIVE`.
const COLLECTIVE: c_int = 1;

impl Netcdf {
    /// # Safety
    /// If `real` succeeds, it has stored the variable's number at the address `number`, unless that is null.
    pub(super) unsafe fn open_variable(
        &self,
        file: &OpenFile,
        group: c_int,
        number: usize,
        real: Real,
    ) -> usize {
        timed(Layer::NETCDF_VAR, Some(file.target), real, |status, ended| {
            if status as c_int != SUCCESS {
                return file.count_failure(ended);
            }
            // SAFETY: as the caller promises.
            let id = unsafe { element(number, 0) }.map(|number| VariableId { group, number });
            match id.and_then(|id| file.variable(&self.api, id, &ended)) {
                Some(variable) => ended.record(variable.target, |entry| entry.open()),
                None => ended.in_layer(Layer::NETCDF_FILE).record(file.target, |entry| entry.meta()),
            }
        })
    }

    pub(super) fn set_access(
        &self,
        file: &OpenFile,
        [group, number, mode, ..]: Arguments,
        real: Real,
    ) -> usize {
        timed(Layer::NETCDF_FILE, Some(file.target), real, |status, ended| {
            if status as c_int != SUCCESS {
                return file.count_failure(ended);
            }
            let id = VariableId { group: group as c_int, number: number as c_int };
            let variable = file.format.is_hdf5.then(|| file.variable(&self.api, id, &ended)).flatten();
            let is_collective =
                variable.as_ref().map_or(&file.is_collective, |variable| &variable.is_collective);
            is_collective.store(file.is_parallel && mode as c_int == COLLECTIVE, Relaxed);
            ended.record(file.target, |entry| entry.meta());
        })
    }

    /// # Safety
    /// `arguments` are those of a transfer of that form.
    pub(super) unsafe fn transfer(
        &self,
        file: &OpenFile,
        direction: Direction,
        form: Form,
        arguments: Arguments,
        real: Real,
    ) -> usize {
        timed(Layer::NETCDF_VAR, Some(file.target), real, |status, ended| {
            let id = VariableId { group: arguments[0] as c_int, number: arguments[1] as c_int };
            let Some(variable) = file.variable(&self.api, id, &ended) else {
                return file.count_failure(ended);
            };
            if !matches!(status as c_int, SUCCESS | OUT_OF_RANGE) {
                return ended.record(variable.target, |entry| entry.failed(direction.failed()));
            }
            // SAFETY: netCDF has just carried out this transfer.
            let subarray = unsafe {
                file.count_storage(&self.api, id, &variable, &ended);
                self.selected(file, &variable, form, arguments)
            };
            let bytes = signed(subarray.points.saturating_mul(variable.element_bytes));
            ended.record(variable.target, |entry| {
                entry.shaped(direction, bytes, &subarray.shape);
                let forms = Counter::BLOCKING_FAMILY.iter().len() / 2;
                entry.count(Counter::BLOCKING_FAMILY.at(direction.pick(forms, 0) + form as usize), 1);
                if file.is_collective.load(Relaxed) || variable.is_collective.load(Relaxed) {
                    entry.count(direction.pick(Counter::COLL_READS, Counter::COLL_WRITES), 1);
                    entry.count(direction.collective_bytes(), bytes);
                } else {
                    entry.count(direction.pick(Counter::INDEP_READS, Counter::INDEP_WRITES), 1);
                }
                if direction == Direction::Write {
                    entry.count(Counter::USE_FILL, variable.is_filled.load(Relaxed).into());
                }
            });
            ended
                .in_layer(Layer::NETCDF_FILE)
                .record(file.target, |entry| entry.count(direction.bytes(), bytes));
        })
    }

    /// # Safety
    /// netCDF has just carried out a transfer of that form with these arguments.
    unsafe fn selected(
        &self,
        file: &OpenFile,
        variable: &Variable,
        form: Form,
        arguments: Arguments,
    ) -> Subarray {
        let [group, _, _, lengths, strides, ..] = arguments;
        let strides = matches!(form, Form::Strided | Form::Mapped).then_some(strides);
        match form {
            Form::One => Subarray::of_points(1),
            // SAFETY: each array that is not null has an entry for each dimension.
            _ if form != Form::Whole && lengths != 0 => unsafe {
                Subarray::read(variable.dimensions.len(), lengths, strides)
            },
            // Without lengths, netCDF takes those of the variable.
            _ => {
                let length = |&dimension| file.length(&self.api, group as c_int, dimension);
                Subarray::of_points(variable.dimensions.iter().map(length).fold(1, u64::saturating_mul))
            }
        }
    }
}

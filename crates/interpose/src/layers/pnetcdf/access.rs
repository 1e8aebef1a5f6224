//! Reads and writes of variables: one body behind all data functions.

use std::ffi::c_int;

use iotrace_counters::{Layer, Tallied};

use super::api::{Api, OUT_OF_RANGE, SUCCESS};
use super::open_file::{OpenFile, Variable};
use super::operation::{Form, Operation};
use super::requests::{NO_REQUEST, Posted};
use super::{ABSENT, COPIES, Pnetcdf};
use crate::layers::library_layer::{CallEntry, FinishedCall, Subarray, element, signed, timed};
use crate::layers::mpi;
use crate::sys::dynlink::{self, CachedWhileLoaded};

type Function = unsafe extern "C-unwind" fn(
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
    usize,
) -> c_int;

/// The real function, and what it does.
pub(super) type CachedFunction = CachedWhileLoaded<(Function, Operation)>;

/// What a call asks of one variable.
#[derive(Clone, Copy)]
struct Request {
    variable: c_int,
    /// The arguments after the variable, which depend on the [`Form`].
    words: [usize; 3],
    /// The count and datatype of the buffer, where the call takes them.
    buffer: Option<(usize, usize)>,
    /// In a non-blocking call: the address of its id, which may be null.
    id: Option<usize>,
}

impl Request {
    /// A buffer of no elements moves nothing, whatever is selected. Without a datatype, its count is ignored.
    fn is_empty(&self) -> bool {
        self.buffer.is_some_and(|(count, datatype)| count == 0 && !mpi::is_null_datatype(datatype))
    }
}

/// # Safety
/// `arguments` must start with those of the function `name`, which ends in NUL.
#[inline(never)]
pub(super) unsafe fn call(cached: &'static CachedFunction, name: &str, arguments: [usize; 10]) -> c_int {
    let find = || {
        let (library, address) = COPIES.loaded.next(0, dynlink::c_name(name))?;
        // SAFETY: that type suits every data function.
        let function = unsafe { std::mem::transmute::<usize, Function>(address) };
        Some((library, (function, Operation::of(name.trim_end_matches('\0'))?)))
    };
    let Some(&(function, operation)) = cached.get(find) else { return ABSENT };
    let [a, b, c, d, e, f, g, h, i, j] = arguments;
    // SAFETY: the program's own arguments.
    let real = || unsafe { function(a, b, c, d, e, f, g, h, i, j) };
    let Some((Pnetcdf { api, .. }, file)) = Pnetcdf::file(a as c_int) else { return real() };

    timed(Layer::PNETCDF_VAR, Some(file.target), real, |status, ended| {
        let buffer = operation.buffer_count_at.map(|at| (arguments[at], arguments[at + 1]));
        let single = [Request {
            variable: b as c_int,
            words: [c, d, e],
            buffer,
            id: operation.request_at.map(|at| arguments[at]),
        }];
        // SAFETY: PnetCDF has accepted the arguments, unless the call failed.
        unsafe {
            match (matches!(status, SUCCESS | OUT_OF_RANGE), operation.several) {
                (true, false) => count(api, &file, operation, &single, ended),
                (true, true) => count(api, &file, operation, &several(operation.form, arguments), ended),
                (false, several) => {
                    match (!several).then(|| file.variable(api, b as c_int, &ended)).flatten() {
                        Some(variable) => {
                            ended.record(variable.target, |entry| entry.failed(operation.direction.failed()))
                        }
                        None => file.count_failure(ended),
                    }
                }
            }
        }
    })
}

/// # Safety
/// `arguments` must be those of an `mput` or `mget` that succeeded.
unsafe fn several(form: Form, [_, count, variables, _, lengths, strides, ..]: [usize; 10]) -> Vec<Request> {
    // SAFETY: each array that this form has holds an entry for every variable.
    let request = |place| unsafe {
        let entry =
            |array, exists: bool| exists.then(|| element::<usize>(array, place)).flatten().unwrap_or(0);
        let strided = matches!(form, Form::Strided | Form::Mapped);
        let words = [0, entry(lengths, strided || form == Form::Array), entry(strides, strided)];
        Some(Request { variable: element(variables, place)?, words, buffer: None, id: None })
    };
    (0..(count as c_int).max(0) as usize).filter_map(request).collect()
}

/// Each variable gets an equal share of the call's time.
///
/// # Safety
/// PnetCDF must just have carried out `requests`.
unsafe fn count(api: &Api, file: &OpenFile, operation: Operation, requests: &[Request], ended: FinishedCall) {
    for (place, request) in (0..).zip(requests) {
        let Some(variable) = file.variable(api, request.variable, &ended) else { continue };
        // SAFETY: the caller's promise.
        let (bytes, shape) = unsafe { measure(api, file, &variable, operation.form, request.words) };
        let bytes = if request.is_empty() { 0 } else { bytes };
        let count = move |entry: CallEntry| {
            entry.shaped(operation.direction, signed(bytes), &shape);
            entry.count(operation.manner, 1);
            entry.count(operation.family, 1);
            if operation.collective {
                entry.count(operation.direction.collective_bytes(), signed(bytes));
            }
        };
        let call = ended.part(place, place + 1, requests.len() as i64);
        // SAFETY: PnetCDF has stored the id there. A request for nothing is done at once, and gets none.
        match request.id.map(|address| unsafe { element(address, 0) }).filter(|&id| id != Some(NO_REQUEST)) {
            Some(id) => {
                let (direction, variable, count) = (operation.direction, variable.target, Box::new(count));
                file.requests.add(id, Posted { direction, variable, call, count });
            }
            None => call.record(variable.target, count),
        }
    }
}

/// The bytes in the file, and the lengths and strides of the last dimensions.
///
/// # Safety
/// PnetCDF must have accepted `words` as the arguments of that form.
unsafe fn measure(
    api: &Api,
    file: &OpenFile,
    variable: &Variable,
    form: Form,
    words: [usize; 3],
) -> (u64, [i64; Tallied::SHAPE_LEN]) {
    // SAFETY: an array of lengths or strides has an entry for each dimension.
    let read = |lengths, strides| unsafe { Subarray::read(variable.rank, lengths, strides) };
    let subarray = match (form, words) {
        (Form::Whole, _) => Subarray::of_points(file.points_of(api, variable)),
        (Form::One, _) => Subarray::of_points(1),
        (Form::Array, [_, lengths, _]) => read(lengths, None),
        (Form::Strided | Form::Mapped, [_, lengths, strides]) => read(lengths, Some(strides)),
        (Form::List, [count, _, lengths]) => {
            // SAFETY: the list has that many entries.
            let points = |at| read(unsafe { element(lengths, at) }.unwrap_or(0), None).points;
            Subarray::of_points(
                (0..(count as c_int).max(0) as usize).map(points).fold(0, u64::saturating_add),
            )
        }
        (Form::Datatype, [datatype, ..]) => {
            // SAFETY: that is the file type, which PnetCDF has just used.
            return (unsafe { mpi::datatype_size(datatype) }.unwrap_or(0).max(0) as u64, Default::default());
        }
    };
    (subarray.points.saturating_mul(variable.element_bytes), subarray.shape)
}

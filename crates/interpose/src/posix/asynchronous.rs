//! Asynchronous I/O.

use std::ffi::c_long;

pub(super) unsafe fn by_number(_number: c_long, _arguments: [usize; 6], real: &dyn Fn() -> c_long) -> c_long {
    real()
}

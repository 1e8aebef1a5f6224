//! The results that come and go in one register.

pub(crate) trait Integer {}
impl Integer for std::ffi::c_int {}
impl Integer for isize {}

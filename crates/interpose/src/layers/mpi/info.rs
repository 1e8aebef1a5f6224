//! Reads the hints in an info object.

use std::ffi::{CStr, c_int};

use iotrace_live::mask_value;

use super::abi::MAX_TEXT_LEN;
use super::api::{Mpi, ok};
use super::handle::Handle;
use crate::layers::library_layer::Target;

impl Mpi {
    /// Returns whether there is an info object, even an empty one.
    ///
    /// # Safety
    /// MPI must just have accepted `info`.
    pub(super) unsafe fn note_hints(&self, file: Target, info: Handle) -> bool {
        let given = ![Handle(0), self.info_null].contains(&self.trim(info));
        if given && !self.hints.is_full() {
            // SAFETY: the caller's promise.
            unsafe { self.each_hint(info, |hint| self.hints.note(file.name(), hint)) };
        }
        given
    }

    /// Gives `visit` each as `key=value`, with secrets masked: hints carry the credentials of object stores.
    unsafe fn each_hint(&self, info: Handle, visit: impl Fn(&[u8])) -> Option<()> {
        let (mut count, [mut key, mut value]) = (0, [(); 2].map(|()| vec![0; MAX_TEXT_LEN + 1]));
        // SAFETY: `info` is an info object. MPI ends each text in NUL, and the buffers hold the longest.
        unsafe {
            ok((self.call.PMPI_Info_get_nkeys)(info, &raw mut count))?;
            for index in 0..count {
                let mut found = 0;
                ok((self.call.PMPI_Info_get_nthkey)(info, index, key.as_mut_ptr()))?;
                ok((self.call.PMPI_Info_get)(
                    info,
                    key.as_ptr(),
                    MAX_TEXT_LEN as c_int,
                    value.as_mut_ptr(),
                    &raw mut found,
                ))?;
                if found != 0 {
                    let [key, value] = [&key, &value].map(|text| CStr::from_ptr(text.as_ptr()).to_bytes());
                    visit(&[key, &mask_value(key, value)].join(&b'='));
                }
            }
        }
        Some(())
    }
}

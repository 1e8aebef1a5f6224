//! Reads the hints in an info object.

use std::ffi::{CStr, c_int};

use iotrace_live::mask_value;
use iotrace_logfmt::topic;

use super::abi::MAX_TEXT_LEN;
use super::api::{Mpi, ok};
use super::handle::Handle;
use crate::layers::library_layer::Target;
use crate::process::{current, facts};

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

    /// Notes the hints that decide how MPI-IO combines and lays out a file's data. All ranks have the same.
    ///
    /// # Safety
    /// `handle` must be an open file.
    pub(super) unsafe fn note_hints_in_effect(&self, file: Target, handle: Handle) -> Option<()> {
        const KEYS: [&[u8]; 5] = [b"cb_", b"romio_cb_", b"romio_ds_", b"striping_", b"collective_buffering"];
        let is_first_rank = current::recording()?.identity().rank == 0;
        let (api, mut info) = (
            self.file_info.as_ref().filter(|_| is_first_rank && self.hints.asks_for_another())?,
            Handle::default(),
        );
        // SAFETY: as the caller promises. The calls are local, and the info object is ours.
        unsafe {
            ok((api.PMPI_File_get_info)(handle, &raw mut info))?;
            self.each_hint(info, |hint| {
                if KEYS.iter().any(|key| hint.starts_with(key)) {
                    facts::note(topic::HINT_IN_EFFECT, file.name(), hint);
                }
            });
            ok((api.PMPI_Info_free)(&raw mut info))
        }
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

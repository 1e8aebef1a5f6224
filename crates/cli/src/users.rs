//! Users' names. Unlike the library, the command may ask the site's directory service.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use iotrace_counters::Text;

/// The number, if this host knows no name for it.
pub(crate) fn name_of(uid: u32) -> Text {
    static NAMES: Mutex<BTreeMap<u32, Text>> = Mutex::new(BTreeMap::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.entry(uid).or_insert_with(|| look_up(uid).unwrap_or_else(|| uid.to_string().into())).clone()
}

#[allow(unsafe_code)]
fn look_up(uid: u32) -> Option<Text> {
    let (mut entry, mut found, mut strings) = (MaybeUninit::uninit(), ptr::null_mut(), vec![0; 16 << 10]);
    // SAFETY: all pointers are valid for the call. `found` stays null, or points to `entry`, whose name is then a C
    // string in `strings`.
    unsafe {
        libc::getpwuid_r(uid, entry.as_mut_ptr(), strings.as_mut_ptr(), strings.len(), &mut found);
        Some(CStr::from_ptr(found.as_ref()?.pw_name).to_bytes().into())
    }
}

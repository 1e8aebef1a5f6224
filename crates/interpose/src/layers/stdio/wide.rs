//! Wide streams. Characters count as the bytes that they take in UTF-8, or as one each in a single-byte locale.
//! `wprintf` tells only how many characters it wrote, so each of those counts as one byte.

use std::ffi::c_int;

use iotrace_counters::Direction::{self, Read, Write};
use libc::{size_t, wchar_t};

use super::call::Locking::{self, Locked, Unlocked};
use super::call::StreamCall;
use super::format::{print, scan};
use super::{Stream, stdin, stdout};
use crate::sys::arch::VaList;
use crate::sys::{ReturnValue, wrap, wrap_variadic};

type Text = *mut wchar_t;
type Rest = *mut VaList;

unsafe extern "C" {
    safe fn __ctype_get_mb_cur_max() -> size_t;
}

wrap! {
    fn fgetwc | getwc(file: Stream) -> u32 => |real| wide(file, Locked, Read, real, encoded_len);
    fn fgetwc_unlocked | getwc_unlocked(file: Stream) -> u32 => |real| wide(file, Unlocked, Read, real, encoded_len);
    fn getwchar() -> u32 => |real| wide(stdin, Locked, Read, real, encoded_len);
    fn fputwc | putwc(character: wchar_t, file: Stream) -> u32 => |real| wide(file, Locked, Write, real, encoded_len);
    fn fputwc_unlocked | putwc_unlocked(character: wchar_t, file: Stream) -> u32 => |real| wide(file, Unlocked, Write, real, encoded_len);
    fn putwchar(character: wchar_t) -> u32 => |real| wide(stdout, Locked, Write, real, encoded_len);

    fn fgetws(to: Text, len: c_int, file: Stream) -> Text => |real| wide(file, Locked, Read, real, |text| text_len(text));
    fn fgetws_unlocked(to: Text, len: c_int, file: Stream) -> Text => |real| wide(file, Unlocked, Read, real, |text| text_len(text));
    fn __fgetws_chk(to: Text, room: size_t, len: c_int, file: Stream) -> Text => |real| wide(file, Locked, Read, real, |text| text_len(text));
    fn __fgetws_unlocked_chk(to: Text, room: size_t, len: c_int, file: Stream) -> Text
        => |real| wide(file, Unlocked, Read, real, |text| text_len(text));
    fn fputws(text: Text, file: Stream) -> c_int => |real| wide(file, Locked, Write, real, |_| text_len(text));
    fn fputws_unlocked(text: Text, file: Stream) -> c_int => |real| wide(file, Unlocked, Write, real, |_| text_len(text));

    fn vfwprintf(file: Stream, format: Text, rest: Rest) -> c_int => |real| print(file, real);
    fn __vfwprintf_chk(file: Stream, level: c_int, format: Text, rest: Rest) -> c_int => |real| print(file, real);
    fn vwprintf(format: Text, rest: Rest) -> c_int => |real| print(stdout, real);
    fn vfwscanf | __isoc99_vfwscanf(file: Stream, format: Text, rest: Rest) -> c_int => |real| scan(file, real);
}

wrap_variadic! {
    fn fwprintf(file: Stream, format: Text) => |rest| vfwprintf(file, format, rest);
    fn wprintf(format: Text) => |rest| vwprintf(format, rest);
    fn __fwprintf_chk(file: Stream, level: c_int, format: Text) => |rest| __vfwprintf_chk(file, level, format, rest);
    fn __wprintf_chk(level: c_int, format: Text) => |rest| __vfwprintf_chk(stdout, level, format, rest);
    fn fwscanf(file: Stream, format: Text) => |rest| vfwscanf(file, format, rest);
    fn __isoc99_fwscanf(file: Stream, format: Text) => |rest| __isoc99_vfwscanf(file, format, rest);
}

fn encoded_len(character: u32) -> usize {
    char::from_u32(character).map_or(1, char::len_utf8).min(__ctype_get_mb_cur_max())
}

/// # Safety
/// `text` ends in a null character.
unsafe fn text_len(text: *const wchar_t) -> usize {
    // SAFETY: as the caller promises.
    (0..)
        .map(|at| unsafe { *text.cast::<u32>().add(at) })
        .take_while(|&character| character != 0)
        .map(encoded_len)
        .sum()
}

/// `bytes` is given a result that is no failure.
///
/// # Safety
/// `real` is a call on `file`.
unsafe fn wide<R: ReturnValue>(
    file: Stream,
    locking: Locking,
    direction: Direction,
    real: impl FnOnce() -> R,
    bytes: impl FnOnce(R) -> usize,
) -> R {
    // SAFETY: as the caller promises.
    let Some(call) = (unsafe { StreamCall::begin(file, locking) }) else { return real() };
    call.transfer(direction, 0, false, real, |result| (!result.failed()).then(|| bytes(result)))
}

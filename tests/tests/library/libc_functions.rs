//! Each function of libc that takes a path, a descriptor or a stream is wrapped, or is listed here with the reason.

use std::collections::BTreeSet;
use std::path::Path;

use iotrace_tests::{Sandbox, library_path, system_library};

use crate::versions::{GLIBC, functions};

const HEADERS: &str = "aio dirent fcntl fts ftw glob mntent stdio stdio_ext stdlib unistd utime wchar sys/file sys/mman \
                       sys/sendfile sys/stat sys/statvfs sys/time sys/uio sys/vfs sys/xattr";
/// The types and the names of parameters by which glibc's headers say that a function concerns a file.
const MARKS: &str = "FILE __FILE DIR FTS FTS64 aiocb aiocb64 __fd __fildes __path __file __filename __dir __template \
                     __pattern __fdin __in_fd __infd __dfd __oldfd __fromfd __dirfd";

const LEFT_OUT: [(&str, &str); 11] = [
    (
        "They read or set the state of a stream in memory",
        "__fbufsize __flbf __fpending __freadable __freading __fsetlocking __fwritable __fwriting clearerr \
         clearerr_unlocked dirfd feof feof_unlocked ferror ferror_unlocked fileno fileno_unlocked flockfile \
         ftrylockfile funlockfile fwide ungetwc",
    ),
    (
        "They change a stream's buffer, which each call that reaches the kernel reads anew",
        "setbuffer setlinebuf",
    ),
    (
        "They tell or set a position without asking the file system",
        "fgetpos fgetpos64 ftell ftello ftello64 rewinddir seekdir telldir",
    ),
    ("Their streams have no file", "fmemopen fopencookie open_memstream open_wmemstream"),
    (
        "They are for terminals",
        "__ptsname_r_chk __ttyname_r_chk grantpt isatty ptsname ptsname_r revoke tcgetpgrp tcsetpgrp ttyname ttyname_r unlockpt",
    ),
    ("It is for pipes", "tee"),
    ("They are for the table of mounts", "addmntent getmntent getmntent_r setmntent"),
    (
        "They only choose or test a name; what is then done with it is counted",
        "glob_pattern_p mktemp tempnam",
    ),
    ("A request is counted when its result is taken", "aio_cancel aio_cancel64 aio_suspend aio_suspend64"),
    (
        "They tell of limits, mostly from a table, and a failure can't be told from there being none",
        "fpathconf pathconf",
    ),
    ("It is for file servers, which alone may open by its result", "name_to_handle_at"),
];

fn names_in(library: &Path) -> impl Iterator<Item = String> + use<> {
    functions(library).into_keys().map(|symbol| symbol.split('@').next().unwrap().to_owned())
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

#[test]
fn every_file_function_is_wrapped_or_has_a_reason() {
    let sandbox = Sandbox::new();
    sandbox
        .write("all.c", HEADERS.split(' ').map(|name| format!("#include <{name}.h>\n")).collect::<String>());
    let declarations =
        sandbox.tool("cc", "-E -P -O2 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 all.c".split(' ')).succeeds().stdout;
    let file_function = |statement: &str| {
        let (start, parameters) = statement.rsplit_once("extern ")?.1.split_once('(')?;
        let concerns_file =
            words(start).chain(words(parameters)).any(|word| words(MARKS).any(|mark| mark == word));
        words(start).next_back().filter(|_| concerns_file).map(str::to_owned)
    };
    let exported: BTreeSet<_> = GLIBC.iter().flat_map(|library| names_in(&system_library(library))).collect();
    let declared: BTreeSet<_> =
        declarations.split(';').filter_map(file_function).filter(|name| exported.contains(name)).collect();
    assert!(declared.len() > 300 && declared.contains("scandir"), "{declared:?}");

    let unwrapped = &declared - &names_in(&library_path()).collect();
    let listed: BTreeSet<_> =
        LEFT_OUT.iter().flat_map(|(_, names)| words(names)).map(str::to_owned).collect();
    assert_eq!(&unwrapped - &listed, [].into(), "wrap these, or list them with a reason");
    assert_eq!(&listed - &unwrapped, [].into(), "these need no reason");
}

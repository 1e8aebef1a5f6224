//! What a program is linked with.
//!
//! `-liotrace` finds a linker script in a folder of its own. That names an object, which makes the program need
//! the library, and a stub with the library's soname, which hides the wrappers from the linker.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::library::{FILE_NAME, SONAME};
use super::{READABLE, cache, place, place_link};
use crate::paths::shown;

const FOLDER: &str = "iotrace-link";
const STATIC_HDF5_FLAGS: &str = "static-hdf5.flags";

/// What a program is compiled with to name regions.
pub(super) const INCLUDES: [(&str, &str); 2] = [
    ("iotrace.h", include_str!("../../share/iotrace.h")),
    ("iotrace.f90", include_str!("../../share/iotrace.f90")),
];

macro_rules! built {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

/// The flags that link a program with `library`. Makes the files that they name, if need be.
pub(crate) fn flags(library: &Path, static_hdf5: bool) -> anyhow::Result<Vec<String>> {
    let folder = prepare(library)?;
    let folder = folder.to_str().with_context(|| format!("{} is not UTF-8", shown(&folder)))?;
    ensure!(
        !folder.contains(':'),
        "a program can't find the library in {}: its path has a colon",
        shown(folder.as_ref())
    );

    // `-Wl` splits at commas.
    let for_linker = |words: &[&str]| match folder.contains(',') {
        true => words.iter().flat_map(|&word| ["-Xlinker", word]).map(String::from).collect(),
        false => vec![format!("-Wl,{}", words.join(","))],
    };
    let mut flags = vec![format!("-L{folder}/{FOLDER}")];
    flags.extend(for_linker(&["-rpath", folder]));
    flags.push("-liotrace".into());
    if static_hdf5 {
        flags.extend(for_linker(&[&format!("@{folder}/{FOLDER}/{STATIC_HDF5_FLAGS}")]));
        flags.push("-liotrace-static-hdf5".into());
    }
    Ok(flags)
}

/// A folder that has the [`INCLUDES`].
pub(crate) fn include_folder(library: &Path) -> anyhow::Result<PathBuf> {
    Ok(prepare(library)?.join(FOLDER))
}

/// A folder with the link-time files and the library under its soname: the library's own, or else the user's.
fn prepare(library: &Path) -> anyhow::Result<PathBuf> {
    let complete = |folder: PathBuf| {
        if !folder.join(SONAME).exists() {
            place_link(&folder.join(SONAME), library.strip_prefix(&folder).unwrap_or(library))?;
        }
        lay_out(&folder).map(|()| folder)
    };
    let own =
        library.parent().filter(|_| library.ends_with(FILE_NAME)).and_then(|own| complete(own.into()).ok());
    own.map_or_else(|| complete(cache::folder(library.as_os_str().as_bytes())?), Ok)
}

/// Puts the link-time files into their place below the library's folder.
pub(super) fn lay_out(library_folder: &Path) -> anyhow::Result<()> {
    let files: [(&str, &[u8]); _] = [
        ("iotrace-anchor.o", built!("anchor.o")),
        ("iotrace-stub.so", built!("stub.so")),
        ("iotrace-static-hdf5.o", built!("static-hdf5.o")),
        (STATIC_HDF5_FLAGS, &static_hdf5_flags().into_bytes()),
        (FILE_NAME, b"INPUT(iotrace-anchor.o iotrace-stub.so)\n"),
        ("libiotrace-static-hdf5.so", b"INPUT(iotrace-static-hdf5.o iotrace-stub.so)\n"),
    ];
    files
        .into_iter()
        .chain(INCLUDES.map(|(name, text)| (name, text.as_bytes())))
        .try_for_each(|(name, contents)| place(&library_folder.join(FOLDER).join(name), contents, READABLE))
}

/// With `--undefined`, it does not matter whether HDF5's archive comes before our object or after it.
fn static_hdf5_flags() -> String {
    let each = |flag: &str, lists: &[&str]| -> String {
        lists.iter().flat_map(|list| hdf5_symbols(list)).map(|symbol| format!("{flag}={symbol}\n")).collect()
    };
    each("--wrap", &["WRAPPED", "WRAPPED_IF_PRESENT"])
        + &each("--undefined", &["WRAPPED", "CALLED", "PULLED"])
}

fn hdf5_symbols(list: &str) -> impl Iterator<Item = &'static str> {
    let mut definitions = include_str!("../../link/hdf5-symbols.h").split("#define ");
    let body = definitions.find_map(|definition| definition.strip_prefix(list)?.strip_prefix("(X)"));
    body.expect("the header has that list")
        .split_whitespace()
        .filter_map(|word| word.strip_prefix("X(")?.strip_suffix(')'))
}

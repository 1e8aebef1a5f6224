//! Whose code a location is in, and so which frame of a stack is its site.

use super::Location;
use crate::units::last_part;

/// Objects are known by their names up to the first `.`, `-` or `_`.
const RUNTIME_OBJECTS: &str = "ld libc libpthread libdl librt libm libgcc libstdc++ libc++ libc++abi libgfortran libgomp \
    libifcore libifcoremt libifport libiomp5 libomp libflang libflangrti libnvf libnvomp libf libu libstd libasan \
    libtsan libffi libpython3 libiotrace libdarshan";
const LIBRARY_OBJECTS: &str = "libhdf5 libnetcdf libnetcdff libpnetcdf libmpi libmpich libmpichfort libmpifort libmpicxx \
    libopen libpmix libfabric libucs libucp mca libmca libadios2 libpio libpioc libcgns libz libbz2 liblzma libzstd \
    libsqlite3 libcfitsio libtiff libpng16 libaio liburing libboost";
const RUNTIME_SOURCES: [&str; 6] =
    ["/include/c++/", "/bits/", "/rustc/", "/libgfortran/", "/lib/python3", "/lib64/python3"];
const LIBRARY_SOURCES: [&str; 4] =
    ["/site-packages/", "/dist-packages/", "/.cargo/registry/", "/usr/include/"];
/// For what was linked statically.
const RUNTIME_FUNCTIONS: [&str; 9] =
    ["std::", "<std::", "core::", "<core::", "alloc::", "__gnu_cxx::", "_gfortran", "for__", "__libc_"];
const LIBRARY_FUNCTIONS: [&str; 5] = ["H5", "__wrap_H5", "NC_", "NC3_", "NC4_"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    User,
    /// Some library of the system's, without lines. It may be the heart of the program, as `libgromacs` is.
    System,
    /// An I/O library, or an installed package.
    Library,
    /// libc, or a language's runtime.
    Runtime,
}

fn owner(location: &Location) -> Owner {
    let text = |text: &Option<_>| text.as_ref().map(ToString::to_string).unwrap_or_default();
    let (object, file, function) = (text(&location.object), text(&location.file), text(&location.function));
    let stem = last_part(object.as_bytes()).split(|byte| b".-_".contains(byte)).next().unwrap_or_default();
    let is_named =
        |names: &str| object.contains(".so") && names.split_whitespace().any(|name| name.as_bytes() == stem);
    let lies_in =
        |folders: &[&str]| folders.iter().any(|folder| file.contains(folder) || object.contains(folder));
    let starts_with = |starts: &[&str]| starts.iter().any(|start| function.starts_with(start));
    match () {
        _ if lies_in(&LIBRARY_SOURCES[..3]) => Owner::Library,
        _ if is_named(RUNTIME_OBJECTS) || lies_in(&RUNTIME_SOURCES) || starts_with(&RUNTIME_FUNCTIONS) => {
            Owner::Runtime
        }
        // Such as `<frozen os>` and NumPy's generated code, but not `<string>` or `<stdin>`.
        _ if file.starts_with('<') && file.contains(' ') || function == "_start" => Owner::Runtime,
        _ if is_named(LIBRARY_OBJECTS) || lies_in(&LIBRARY_SOURCES) => Owner::Library,
        _ if starts_with(&LIBRARY_FUNCTIONS) && !function.contains("::") => Owner::Library,
        _ if location.line.is_none()
            && ["/usr/lib", "/lib"].iter().any(|folder| object.starts_with(folder)) =>
        {
            Owner::System
        }
        _ => Owner::User,
    }
}

/// The position of the site in a stack that has its innermost location first: the innermost that is the user's.
/// Where the user's code has no lines, a library of the system's says more than the `main` that called it.
pub(super) fn site<'a>(stack: impl Iterator<Item = &'a Location>) -> Option<usize> {
    let owners = Vec::from_iter(stack.map(|location| (owner(location), location.line.is_some())));
    let has_users_lines = owners.contains(&(Owner::User, true));
    let rank = |&at: &usize| if has_users_lines { owners[at].0 } else { owners[at].0.max(Owner::System) };
    (0..owners.len()).min_by_key(rank)
}

pub(super) fn is_start_up(location: &Location) -> bool {
    owner(location) == Owner::Runtime
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word is `object`, or `object:file:function` with a line if it has a file.
    fn site_of(stack: &str) -> Option<&str> {
        let words = Vec::from_iter(stack.split_whitespace());
        let location = |word: &&str| {
            let mut parts = word.splitn(3, ':').map(|part| (!part.is_empty()).then(|| part.into()));
            let (object, file, function) =
                (parts.next().flatten(), parts.next().flatten(), parts.next().flatten());
            Location { line: file.as_ref().map(|_| 1), object, file, function, offset: None }
        };
        site(Vec::from_iter(words.iter().map(location)).iter()).map(|at| words[at])
    }

    #[test]
    fn the_site_is_the_innermost_location_of_the_users() {
        for (stack, expected) in [
            (
                "/lib/libc.so.6 /lib/libgfortran.so.5 /app:io.f90:dump /app:main.f90:MAIN__",
                "/app:io.f90:dump",
            ),
            ("/app:/usr/include/c++/12/ostream:flush /app:a.cpp:save", "/app:a.cpp:save"),
            ("/app::H5FD_write /app::save /app::main", "/app::save"),
            (
                "/v/site-packages/h5py.libs/libhdf5-9e18f0c6.so.310 :/v/site-packages/h5py/a.py:get :/me/a.py:f",
                ":/me/a.py:f",
            ),
            ("/usr/lib/libxml2.so.2 /app:a.c:load", "/app:a.c:load"),
            (
                "/lib/libc.so.6 /usr/lib/libgromacs.so.7::write_pdb /usr/bin/gmx",
                "/usr/lib/libgromacs.so.7::write_pdb",
            ),
            ("/me/plugin.so /app:a.c:main", "/me/plugin.so"),
            (
                ":/usr/lib/python3.11/shutil.py:copy :/v/site-packages/tool.py:main",
                ":/v/site-packages/tool.py:main",
            ),
            ("/lib/libc.so.6::exit /lib/ld-linux.so.2", "/lib/libc.so.6::exit"),
        ] {
            assert_eq!(site_of(stack), Some(expected));
        }
        assert_eq!(site_of(""), None);
    }
}

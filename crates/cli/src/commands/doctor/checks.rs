//! What would be seen of a program, what would not, and the remedy for that.

use super::Check;
use super::executable::{Contents, Executable};
use crate::installation::library::FILE_NAME;
use crate::paths::shown;

const RELINK: &str = "Link with $(iotrace config --libs), before any -lmpi, -lhdf5, -lnetcdf or -lpnetcdf. `iotrace run` works too.";

/// The layers that a library holds, and what such libraries are called up to their version or flavour.
const LAYERS: [(&str, &[&str]); 5] = [
    ("POSIX, stdio", &["libc"]),
    (
        "MPI-IO",
        &["libmpi", "libmpich", "libmpi_abi", "libmpi_cray", "libmpi_gnu", "libmpi_intel", "libmpi_ibm"],
    ),
    ("HDF5", &["libhdf5", "libhdf5_serial", "libhdf5_openmpi", "libhdf5_mpich", "libhdf5_parallel"]),
    ("NetCDF", &["libnetcdf", "libnetcdf_mpi", "libnetcdf_pnetcdf"]),
    ("PnetCDF", &["libpnetcdf"]),
];

pub(super) fn of(program: &Executable) -> Vec<Check> {
    let name = shown(&program.path);
    let mut checks = Vec::from_iter(script(&name, program));
    let Some(contents) = &program.contents else {
        let remedy = "Build it for this machine's 64-bit architecture, or run the iotrace of its own.";
        checks.push(Check::problem(
            "architecture",
            format!("{name} is for another architecture, so nothing is seen"),
            remedy,
        ));
        return checks;
    };
    let obstacles = [loading(&name, contents), privilege(&name, program, contents), go(&name, contents)];
    if obstacles.iter().all(Option::is_none) {
        checks.push(Check::fine(
            "layers",
            format!("{name} would be traced in {}", layers(contents).join(", ")),
        ));
        let gaps = [missing, link_order, left_out, static_hdf5, static_mpi, io_uring];
        checks.extend(gaps.into_iter().filter_map(|gap: fn(&Contents) -> Option<Check>| gap(contents)));
    }
    checks.extend(obstacles.into_iter().flatten());
    checks
}

fn script(name: &str, program: &Executable) -> Option<Check> {
    let caveat = "What it loads or starts later is traced too, but not examined here";
    program.interprets.then(|| Check::fine("script", format!("This is a script for {name}. {caveat}")))
}

fn loading(name: &str, contents: &Contents) -> Option<Check> {
    match &contents.loader {
        None => Some(Check::problem(
            "static",
            format!("{name} is linked statically, so no library can be loaded into it and nothing is seen"),
            "Link it dynamically: leave out -static.",
        )),
        Some(loader) => loader.to_string().contains("musl").then(|| {
            Check::problem(
                "musl",
                format!("{name} uses musl, and the library needs glibc"),
                "Build it against glibc.",
            )
        }),
    }
}

fn privilege(name: &str, program: &Executable, contents: &Contents) -> Option<Check> {
    let privilege = program.privilege?;
    let effect = if is_linked(contents) {
        "iotrace ignores its settings there"
    } else {
        "the loader ignores LD_PRELOAD and nothing is seen"
    };
    let remedy =
        "Trace a plain copy of it (cp drops the privilege), as a user who has the rights that it needs.";
    Some(Check::problem(
        "setuid",
        format!("{name} {privilege}: where that gives it rights, {effect}"),
        remedy,
    ))
}

fn go(name: &str, contents: &Contents) -> Option<Check> {
    let message = format!(
        "{name} is a Go program, which calls the kernel without libc: only the I/O of C libraries in it is seen"
    );
    let remedy = "Use a tracer of system calls for the rest, such as strace -f -y -e trace=%file,%desc.";
    contents.is_go.then(|| Check::problem("go", message, remedy))
}

fn layers(contents: &Contents) -> Vec<&'static str> {
    let is_seen =
        |layer| !libraries_of(contents, layer).is_empty() || layer == "HDF5" && wraps_hdf5(contents);
    LAYERS.into_iter().map(|(layer, _)| layer).filter(|&layer| is_seen(layer)).collect()
}

fn missing(contents: &Contents) -> Option<Check> {
    let missing: Vec<_> =
        contents.libraries.iter().filter(|library| !library.found).map(|library| &*library.name).collect();
    (!missing.is_empty()).then(|| {
        let message = format!("The loader can't find {}, so the program won't start", missing.join(", "));
        Check::problem(
            "missing-library",
            message,
            "Load the module that provides it, or add its folder to LD_LIBRARY_PATH.",
        )
    })
}

fn link_order(contents: &Contents) -> Option<Check> {
    let ours = contents.libraries.iter().position(|library| library.name.starts_with(FILE_NAME))?;
    let mut earlier = contents.libraries[..ours]
        .iter()
        .filter_map(|library| Some((&library.name, layer_of(&library.name)?)));
    Some(match earlier.next() {
        Some((library, layer)) => Check::problem(
            "link-order",
            format!("{library} is linked before iotrace, so without a preload {layer} calls are not seen"),
            RELINK,
        ),
        None => {
            Check::fine("link-order", "It is linked with iotrace, in the right order, and needs no preload")
        }
    })
}

/// Shown the real library, the linker takes the wrappers for what they wrap.
fn left_out(contents: &Contents) -> Option<Check> {
    let needs = |prefix: &str| {
        is_linked(contents) && contents.imports.iter().any(|symbol| symbol.starts_with(prefix))
    };
    let mut layers = [
        ("MPI_", "MPI-IO"),
        ("H5", "HDF5"),
        ("nc_put_", "NetCDF"),
        ("nc_get_", "NetCDF"),
        ("ncmpi_", "PnetCDF"),
    ]
    .into_iter();
    let (_, layer) = layers.find(|&(prefix, layer)| {
        needs(prefix) && libraries_of(contents, layer).is_empty() && !wraps_hdf5(contents)
    })?;
    let message = format!(
        "The linker took iotrace for the {layer} library and left the real functions out, so those calls fail"
    );
    Some(Check::problem(
        "left-out",
        message,
        "Link with $(iotrace config --libs) in place of a plain -liotrace; add --static-hdf5 for a static HDF5.",
    ))
}

fn static_hdf5(contents: &Contents) -> Option<Check> {
    (contents.holds_hdf5 && !wraps_hdf5(contents)).then(|| {
        Check::problem(
            "static-hdf5",
            "HDF5 is linked statically, so its files and datasets are not seen; the I/O below them is",
            "Link the shared HDF5 (h5pcc -shlib), or add $(iotrace config --libs --static-hdf5) to the link.",
        )
    })
}

fn static_mpi(contents: &Contents) -> Option<Check> {
    (contents.defines.contains("PMPI_Init") && libraries_of(contents, "MPI-IO").is_empty()).then(|| {
        let message = "MPI is linked statically, so MPI-IO is not seen and each rank leaves a log of its own";
        Check::problem("static-mpi", message, "Link the shared MPI library.")
    })
}

fn io_uring(contents: &Contents) -> Option<Check> {
    let uses_it =
        contents.imports.iter().chain(&contents.defines).any(|symbol| symbol.starts_with("io_uring_"));
    let message = "It can use io_uring, of which only what passes through a shared liburing is seen";
    let remedy = "If the summary reports unseen I/O, choose another of the program's I/O engines.";
    uses_it.then(|| Check::problem("io-uring", message, remedy))
}

fn is_linked(contents: &Contents) -> bool {
    contents.libraries.iter().any(|library| library.name.starts_with(FILE_NAME))
}

fn wraps_hdf5(contents: &Contents) -> bool {
    contents.imports.contains("iotrace_static_hdf5")
}

fn libraries_of<'a>(contents: &'a Contents, layer: &str) -> Vec<&'a str> {
    contents
        .libraries
        .iter()
        .map(|library| &*library.name)
        .filter(|name| layer_of(name) == Some(layer))
        .collect()
}

fn layer_of(library: &str) -> Option<&'static str> {
    // Wheels add a hash after a dash, and Cray the compiler's version after an underscore.
    let stem = library.split(['.', '-']).next()?;
    let stem =
        stem.rsplit_once('_').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(stem, |(stem, _)| stem);
    LAYERS.into_iter().find_map(|(layer, stems)| stems.contains(&stem).then_some(layer))
}

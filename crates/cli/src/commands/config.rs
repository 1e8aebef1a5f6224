//! `iotrace config`: the library's path, and the flags that link it.

use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

use crate::installation::{library, link};
use crate::output::{self, Format};
use crate::paths::shown;

const EXAMPLES: &str = "\
Examples:
  mpicc app.c $(iotrace config --libs)
  h5pcc app.c $(iotrace config --libs --static-hdf5)
  cc -I$(iotrace config --include-dir) app.c
  LD_PRELOAD=$(iotrace config --library) mpirun -np 4 ./app";

/// Print the library's path, or the flags that link a program with it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Print only the linker flags. They go before any -lmpi, -lhdf5, -lnetcdf or -lpnetcdf
    #[arg(long, conflicts_with_all = ["library", "json"])]
    libs: bool,
    /// Add the flags that trace a statically linked HDF5
    #[arg(long, conflicts_with = "library")]
    static_hdf5: bool,
    /// Print only the library's path, for LD_PRELOAD
    #[arg(long, conflicts_with = "json")]
    library: bool,
    /// Print only the folder of iotrace.h and iotrace.f90, with which a program names regions
    #[arg(long, conflicts_with_all = ["libs", "static_hdf5", "library", "json"])]
    include_dir: bool,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let library = library::find()?;
    if args.library || args.include_dir {
        let path = if args.library { library } else { link::include_folder(&library)? };
        output::print_plain(|out| out.write_all(&[path.as_os_str().as_bytes(), b"\n"].concat()))?;
        return Ok(ExitCode::SUCCESS);
    }
    let (version, flags) = (env!("CARGO_PKG_VERSION"), link::flags(&library, args.static_hdf5)?);
    let line = flags.iter().map(|flag| shell_word(flag)).collect::<Vec<_>>().join(" ");
    if args.format.json {
        output::json(&serde_json::json!({ "version": version, "library": shown(&library), "libs": flags }))?;
    } else if args.libs {
        if line != flags.join(" ") {
            output::warn("the library's path needs quotes, so use these flags in a Makefile or through eval");
        }
        output::print_plain(|out| writeln!(out, "{line}"))?;
    } else {
        output::print(|out| {
            writeln!(out, "Version     {version}\nLibrary     {}\nLink flags  {line}", shown(&library))
        })?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Quotes only where it must, since `$(…)` removes no quotes.
fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|letter| letter.is_alphanumeric() || "+,-./=@_%~".contains(letter));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

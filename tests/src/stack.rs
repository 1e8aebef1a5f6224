//! An MPI installation with its HDF5: how to compile against it and how to launch on it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fmt, thread};

use crate::program::Language;

const ABI_SUFFIX: &str = "+abi";

/// Which implementation a [`Stack`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    OpenMpi,
    Mpich,
    Intel,
}

/// One of Debian's two MPIs, or one that conda or pip installed under a prefix.
#[derive(Clone, Debug)]
pub struct Stack {
    family: Family,
    prefix: Option<PathBuf>,
    standard_abi: bool,
}

impl Stack {
    /// Debian's Open MPI.
    pub fn open_mpi() -> Self {
        Self { family: Family::OpenMpi, prefix: None, standard_abi: false }
    }

    /// Debian's MPICH.
    pub fn mpich() -> Self {
        Self { family: Family::Mpich, prefix: None, standard_abi: false }
    }

    /// `openmpi` or `mpich` for Debian's, or else the prefix of an installation.
    /// `+abi` after a prefix links its library of the standard ABI.
    fn named(name: &str) -> Self {
        match name {
            "openmpi" => Self::open_mpi(),
            "mpich" => Self::mpich(),
            _ if name.ends_with(ABI_SUFFIX) => {
                Self { standard_abi: true, ..Self::named(name.trim_end_matches(ABI_SUFFIX)) }
            }
            _ => {
                let prefix = Path::new(name).canonicalize().unwrap_or_else(|error| panic!("{name}: {error}"));
                let family = if prefix.join("bin/ompi_info").exists() {
                    Family::OpenMpi
                } else if prefix.join("bin/impi_info").exists() {
                    Family::Intel
                } else {
                    Family::Mpich
                };
                Self { family, prefix: Some(prefix), standard_abi: false }
            }
        }
    }

    /// The stacks to test: those that `IOTRACE_TEST_MPI` names, with colons between, or else Debian's two.
    pub fn all() -> Vec<Self> {
        let names = env::var("IOTRACE_TEST_MPI").unwrap_or_else(|_| "openmpi:mpich".into());
        names.split(':').map(Self::named).collect()
    }

    /// Those of the stacks to test that a test can run on. See [`assert_one_fitted`](Self::assert_one_fitted).
    #[track_caller]
    pub fn all_where(fits: impl Fn(&Self) -> bool) -> Vec<Self> {
        let stacks: Vec<_> = Self::all().into_iter().filter(fits).collect();
        Self::assert_one_fitted(!stacks.is_empty());
        stacks
    }

    /// Debian's stacks serve every test. Where others were chosen, a test that none of them fits says so.
    #[track_caller]
    pub fn assert_one_fitted(fitted: bool) {
        if !fitted {
            let chosen = env::var("IOTRACE_TEST_MPI").expect("one of Debian's stacks fits the test");
            let test = thread::current();
            let note = format!("skipped {}: it can't run on {chosen}\n", test.name().unwrap_or("a test"));
            // The harness would hide what `eprintln!` prints in a test that passes.
            io::stderr().write_all(note.as_bytes()).unwrap();
        }
    }

    pub fn family(&self) -> Family {
        self.family
    }

    /// Where it is installed; `None` for Debian's.
    pub fn prefix(&self) -> Option<&Path> {
        self.prefix.as_deref()
    }

    /// Whether a parallel HDF5 comes with it.
    pub fn has_hdf5(&self) -> bool {
        !self.standard_abi && self.prefix().is_none_or(|prefix| prefix.join("include/hdf5.h").exists())
    }

    pub fn is_standard_abi(&self) -> bool {
        self.standard_abi
    }

    /// Those of `mpif.h`, `mpi` and `mpi_f08` that the system's gfortran can compile against.
    pub fn fortran_bindings(&self) -> &'static [&'static str] {
        match (self.prefix(), self.family) {
            _ if self.standard_abi => &[],
            // conda's modules are in the format of a later gfortran.
            (Some(_), Family::Mpich) => &["mpif.h"],
            (_, Family::Intel) => &["mpif.h", "mpi"],
            _ => &["mpif.h", "mpi", "mpi_f08"],
        }
    }

    /// The words that go before a program to start `ranks` of it. They need [`Stack::environment`].
    pub fn launcher(&self, ranks: u32) -> Vec<String> {
        let mut words = vec![match (self.prefix(), self.family) {
            (None, _) => format!("mpirun.{self}"),
            (Some(prefix), Family::OpenMpi) => format!("{}/bin/mpirun", prefix.display()),
            (Some(prefix), _) => format!("{}/bin/mpiexec.hydra", prefix.display()),
        }];
        if self.family == Family::OpenMpi {
            words.extend(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"].map(String::from));
        }
        words.extend(["-np".into(), ranks.to_string()]);
        words
    }

    /// The variables that its launcher and ranks need.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let mut variables = Vec::new();
        if self.family == Family::OpenMpi {
            // Tests share few cores, and need no search for a fast network.
            variables.extend([("OMPI_MCA_mpi_yield_when_idle", "1".into()), ("OMPI_MCA_pml", "ob1".into())]);
        }
        let Some(prefix) = self.prefix().map(Path::display) else { return variables };
        variables.push(("PATH", format!("{prefix}/bin:{}", env::var("PATH").unwrap_or_default())));
        match self.family {
            Family::OpenMpi => variables.push(("OMPI_MCA_plm_rsh_agent", "false".into())),
            Family::Mpich => {}
            Family::Intel => variables.extend([
                ("I_MPI_ROOT", prefix.to_string()),
                ("I_MPI_FABRICS", "shm".into()),
                ("FI_PROVIDER_PATH", format!("{prefix}/lib")),
                ("LD_LIBRARY_PATH", format!("{prefix}/lib")),
            ]),
        }
        variables
    }

    /// The compiler, and the flags that follow the source. A prefix's own wrappers want conda's
    /// compilers, so the system's are pointed at it instead.
    pub(crate) fn compiler(&self, language: Language, hdf5: bool) -> (String, Vec<String>) {
        let Some(prefix) = self.prefix().map(Path::display) else {
            let flags = if hdf5 { debian_hdf5_flags(&self.to_string()) } else { Vec::new() };
            return (format!("{}.{self}", language.mpi_wrapper()), flags);
        };
        let mut flags = vec![
            format!("-I{prefix}/include"),
            format!("-L{prefix}/lib"),
            format!("-Wl,-rpath,{prefix}/lib"),
            "-Wl,--allow-shlib-undefined".into(),
        ];
        flags.extend(hdf5.then(|| "-lhdf5".into()));
        match (language, self.family) {
            (Language::Fortran, Family::OpenMpi) => {
                flags.push(format!("-I{prefix}/lib"));
                flags.extend(["-lmpi_usempif08", "-lmpi_usempi_ignore_tkr", "-lmpi_mpifh"].map(String::from));
            }
            (Language::Fortran, Family::Intel) => {
                // Before the folder with the modules for Intel's own compiler.
                flags.insert(0, format!("-I{prefix}/include/mpi/gfortran/11.1.0"));
                flags.push("-lmpifort".into());
            }
            (Language::Fortran, _) => flags.push("-lmpifort".into()),
            _ => {}
        }
        let library: &[&str] = if self.standard_abi { &["-DMPI_ABI", "-lmpi_abi"] } else { &["-lmpi"] };
        flags.extend(library.iter().map(ToString::to_string));
        (language.compiler().into(), flags)
    }
}

/// Its name in `IOTRACE_TEST_MPI`.
impl fmt::Display for Stack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.prefix(), self.family) {
            (Some(prefix), _) if self.standard_abi => write!(f, "{}{ABI_SUFFIX}", prefix.display()),
            (Some(prefix), _) => prefix.display().fmt(f),
            (None, Family::OpenMpi) => f.write_str("openmpi"),
            (None, _) => f.write_str("mpich"),
        }
    }
}

/// The flags for Debian's `serial`, `openmpi` or `mpich` build of HDF5.
pub(crate) fn debian_hdf5_flags(flavour: &str) -> Vec<String> {
    vec![format!("-I/usr/include/hdf5/{flavour}"), format!("-lhdf5_{flavour}")]
}

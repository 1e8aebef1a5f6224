//! Compiles a C, C++ or Fortran source, once for as long as it and its flags stay the same.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::emulation;
use crate::paths::{program_cache, repository};
use crate::process::{Process, TIME_LIMIT};
use crate::stack::{Stack, debian_hdf5_flags};

#[derive(Clone, Copy)]
pub(crate) enum Language {
    C,
    Cxx,
    Fortran,
}

impl Language {
    fn of(source: &Path) -> Self {
        match source.extension().and_then(|extension| extension.to_str()) {
            Some("c") => Self::C,
            Some("cc" | "cpp") => Self::Cxx,
            Some("f" | "f90" | "F90") => Self::Fortran,
            _ => panic!("{} is not C, C++ or Fortran", source.display()),
        }
    }

    pub(crate) fn compiler(self) -> &'static str {
        match self {
            Self::C => "cc",
            Self::Cxx => "c++",
            Self::Fortran => "gfortran",
        }
    }

    pub(crate) fn mpi_wrapper(self) -> &'static str {
        match self {
            Self::C => "mpicc",
            Self::Cxx => "mpicxx",
            Self::Fortran => "mpif90",
        }
    }
}

/// A source file and how to compile it. `tests/include` is on its include path.
#[derive(Clone, Debug)]
pub struct Program {
    source: PathBuf,
    flags: Vec<String>,
    stack: Option<Stack>,
    hdf5: bool,
}

impl Program {
    /// `source` is absolute, or relative to `tests/programs`.
    pub fn new(source: impl AsRef<Path>) -> Self {
        let source = repository().join("tests/programs").join(source);
        Self { source, flags: Vec::new(), stack: None, hdf5: false }
    }

    /// Flags that follow the source, so libraries may be among them.
    pub fn flags<S: Into<String>>(mut self, flags: impl IntoIterator<Item = S>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Make a shared library.
    pub fn shared(self) -> Self {
        self.flags(["-shared", "-fPIC"])
    }

    /// Compile against this MPI.
    pub fn mpi(mut self, stack: &Stack) -> Self {
        self.stack = Some(stack.clone());
        self
    }

    /// Link the MPI stack's parallel HDF5, or Debian's serial one if there is no MPI.
    pub fn hdf5(mut self) -> Self {
        self.hdf5 = true;
        self
    }

    /// The compiled file, named as the source is but for its extension.
    #[track_caller]
    pub fn build(&self) -> PathBuf {
        let mut command = self.command();
        let name = self.source.file_stem().expect("a source has a name");
        let folder = program_cache().join(format!("{:016x}", self.fingerprint(&command)));
        let built = folder.join(name);
        if !built.exists() {
            // Tests may build the same program at once. Each does so apart, and the first to finish wins.
            fs::create_dir_all(&folder).expect("the target folder is writable");
            let draft = tempfile::tempdir_in(&folder).expect("the target folder is writable");
            command.arg("-o").arg(name).current_dir(&draft);
            Process::start(command).finish(TIME_LIMIT).succeeds();
            let linked = fs::hard_link(draft.path().join(name), &built);
            assert!(built.exists(), "cannot keep {}: {linked:?}", built.display());
        }
        built
    }

    fn command(&self) -> Command {
        let language = Language::of(&self.source);
        let (compiler, libraries) = match &self.stack {
            Some(stack) => stack.compiler(language, self.hdf5),
            None if self.hdf5 => (language.compiler().into(), debian_hdf5_flags("serial")),
            None => (language.compiler().into(), Vec::new()),
        };
        let mut command = Command::new(emulation::compiler(&compiler).unwrap_or(compiler));
        command.arg(&self.source).arg("-I").arg(include_folder()).arg("-pthread");
        command.args(&self.flags).args(libraries);
        command
    }

    /// Changes with the command, the source, and the headers beside it or in `tests/include`.
    #[track_caller]
    fn fingerprint(&self, command: &Command) -> u64 {
        let folders = [include_folder(), self.source.with_file_name("")];
        let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
        let mut inputs: Vec<_> =
            entries.filter(|path| path.extension().is_some_and(|end| end == "h")).collect();
        inputs.sort();
        inputs.push(self.source.clone());

        let mut hasher = DefaultHasher::new();
        format!("{command:?}").hash(&mut hasher);
        for input in inputs {
            fs::read(&input).unwrap_or_else(|error| panic!("{}: {error}", input.display())).hash(&mut hasher);
        }
        hasher.finish()
    }
}

fn include_folder() -> PathBuf {
    repository().join("tests/include")
}

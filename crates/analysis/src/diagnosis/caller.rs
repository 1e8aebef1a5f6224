//! Who made the calls on a file, so that a fix can be given in their terms.

use iotrace_counters::{Counter, Direction, Layer, Text};
use iotrace_logfmt::topic;

use crate::units::{last_part, program};
use crate::{FileGroupStats, FileGroups};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Language {
    /// Also any that the log does not tell.
    C,
    /// Through `fstream`.
    Cxx,
    Fortran,
    Python,
    Shell,
}

/// How a program reaches its datasets or variables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ArrayInterface {
    Hdf5,
    H5py,
    Netcdf,
    NetcdfFortran,
    NetcdfPython,
    Nccopy,
    Nco,
    Cdo,
}

const NCO_PROGRAMS: &str =
    "ncap2 ncatted ncbo ncdiff ncea ncecat nces ncflint ncks ncpdq ncra ncrcat ncrename ncwa";

pub(super) struct Caller {
    pub(super) language: Language,
    program: Text,
    uses_netcdf: bool,
}

impl Caller {
    pub(super) fn of(all: &FileGroups, group: &FileGroupStats) -> Self {
        let run = group.runs(all.job).next().unwrap_or(all.job.main_run());
        let program = program(&run.info.command).unwrap_or_default();
        let loads = |start: &str| {
            run.facts_on(topic::LIBRARY).any(|fact| last_part(&fact.subject).starts_with(start.as_bytes()))
        };
        // libstdc++ opens a file as a stream, and then goes past that stream to its descriptor.
        let is_fstream = || {
            let stream = all.in_layer(group, Layer::STDIO);
            stream.is_some_and(|stream| {
                stream.get(Counter::OPENS) > 0.0 && stream.both(Direction::calls) == 0.0
            })
        };
        let language = match &program[..] {
            name if name.starts_with(b"python") || name.ends_with(b".py") => Language::Python,
            b"sh" | b"bash" | b"dash" | b"ksh" | b"zsh" => Language::Shell,
            _ if (loads("libstdc++") || loads("libc++")) && is_fstream() => Language::Cxx,
            _ if ["libgfortran", "libifcore", "libflang", "libnvf"].into_iter().any(loads) => {
                Language::Fortran
            }
            _ => Language::C,
        };
        Self { language, program, uses_netcdf: all.in_layer(group, Layer::NETCDF_FILE).is_some() }
    }

    /// Also for its variants, such as `gmx_mpi` for `gmx`.
    pub(super) fn is(&self, program: &str) -> bool {
        matches!(self.program.strip_prefix(program.as_bytes()), Some([] | [b'_' | b'.', ..]))
    }

    pub(super) fn array_interface(&self) -> ArrayInterface {
        match (self.uses_netcdf, self.language) {
            (false, Language::Python) => ArrayInterface::H5py,
            (false, _) => ArrayInterface::Hdf5,
            _ if self.is("nccopy") => ArrayInterface::Nccopy,
            _ if self.is("cdo") => ArrayInterface::Cdo,
            _ if NCO_PROGRAMS.split(' ').any(|name| self.is(name)) => ArrayInterface::Nco,
            (_, Language::Python) => ArrayInterface::NetcdfPython,
            (_, Language::Fortran) => ArrayInterface::NetcdfFortran,
            _ => ArrayInterface::Netcdf,
        }
    }
}

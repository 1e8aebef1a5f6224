//! What a program's file says about it. The program itself is never run.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use iotrace_counters::Text;
use object::read::elf::{ElfFile64, ProgramHeader};
use object::{Architecture, Endianness, FileKind, Object, ObjectSection, ObjectSymbol, ReadCache, ReadRef};

use crate::paths::shown;

/// The kernel's own limits on a `#!` line, and on scripts that name scripts.
const MAX_FIRST_LINE: u64 = 256;
const MAX_INTERPRETERS: usize = 5;

/// In every HDF5, and still there once a program is stripped.
const HDF5_MESSAGE: &[u8] = b"SUMMARY OF THE HDF5 CONFIGURATION";

pub(super) struct Executable {
    pub(super) path: PathBuf,
    /// Whether `path` is the interpreter of the script that was asked about.
    pub(super) interprets: bool,
    /// Why the loader would run it in secure mode.
    pub(super) privilege: Option<&'static str>,
    /// `None` if it is for another kind of machine.
    pub(super) contents: Option<Contents>,
}

pub(super) struct Contents {
    /// `None` if it is linked statically.
    pub(super) loader: Option<Text>,
    pub(super) is_go: bool,
    pub(super) holds_hdf5: bool,
    pub(super) defines: BTreeSet<String>,
    pub(super) imports: BTreeSet<String>,
    /// In the order in which the loader searches them.
    pub(super) libraries: Vec<Library>,
}

pub(super) struct Library {
    pub(super) name: String,
    pub(super) found: bool,
}

impl Executable {
    pub(super) fn find(program: &Path) -> anyhow::Result<Self> {
        let mut path = locate(program)?;
        for depth in 0..MAX_INTERPRETERS {
            let cannot_read = || format!("can't read {}", shown(&path));
            let found = path.metadata().with_context(cannot_read)?;
            ensure!(found.is_file(), "{} is not a program", shown(&path));
            let file = File::open(&path).with_context(cannot_read)?;
            match interpreter(&file).with_context(cannot_read)? {
                Some(interpreter) => path = locate(&interpreter)?,
                None => {
                    let contents = Contents::of(file, &path)
                        .with_context(|| format!("{} is not a program", shown(&path)))?;
                    return Ok(Self {
                        interprets: depth > 0,
                        privilege: privilege(&path, found.mode()),
                        contents,
                        path,
                    });
                }
            }
        }
        bail!("{} leads through more than {MAX_INTERPRETERS} interpreters", shown(program))
    }
}

/// As a shell would, but a file in the working folder is good enough.
fn locate(program: &Path) -> anyhow::Result<PathBuf> {
    if program.as_os_str().as_bytes().contains(&b'/') {
        return Ok(program.into());
    }
    let folders = env::var_os("PATH").unwrap_or_default();
    let mut places = env::split_paths(&folders).chain([".".into()]).map(|folder| folder.join(program));
    places
        .find(|path| path.is_file())
        .with_context(|| format!("there is no {} on the PATH or here", shown(program)))
}

/// The program that a script's first line names, looking through `env`.
fn interpreter(file: &File) -> std::io::Result<Option<PathBuf>> {
    let mut start = Vec::new();
    file.take(MAX_FIRST_LINE).read_to_end(&mut start)?;
    let line = start.strip_prefix(b"#!").and_then(|rest| rest.split(|&byte| byte == b'\n').next());
    let mut words = line.unwrap_or_default().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_program =
        |word: &&[u8]| !(word.ends_with(b"/env") || word.starts_with(b"-") || word.contains(&b'='));
    Ok(words.find(is_program).map(|word| OsStr::from_bytes(word).into()))
}

fn privilege(path: &Path, mode: u32) -> Option<&'static str> {
    let has_capabilities = rustix::fs::getxattr(path, "security.capability", &mut [0_u8; 64]).is_ok();
    let kinds = [
        (mode & libc::S_ISUID != 0, "is setuid"),
        (mode & libc::S_ISGID != 0, "is setgid"),
        (has_capabilities, "has file capabilities"),
    ];
    kinds.into_iter().find_map(|(applies, words)| applies.then_some(words))
}

impl Contents {
    fn of(file: File, path: &Path) -> anyhow::Result<Option<Self>> {
        let data = &ReadCache::new(file);
        match FileKind::parse(data) {
            Ok(FileKind::Elf64) => {}
            Ok(FileKind::Elf32) => return Ok(None),
            _ => bail!("it is neither an ELF file nor a script that starts with #!"),
        }
        let elf = ElfFile64::<Endianness, _>::parse(data)?;
        let ours = if cfg!(target_arch = "aarch64") { Architecture::Aarch64 } else { Architecture::X86_64 };
        if elf.architecture() != ours {
            return Ok(None);
        }
        let loader = elf
            .elf_program_headers()
            .iter()
            .find_map(|header| header.interpreter(elf.endian(), data).ok()?);
        ensure!(elf.entry() != 0, "it is a library or an object file");

        let defines = names(elf.symbols().chain(elf.dynamic_symbols()).filter(ObjectSymbol::is_definition));
        Ok(Some(Self {
            is_go: [".go.buildinfo", ".note.go.buildid", ".gopclntab"]
                .iter()
                .any(|name| elf.section_by_name(name).is_some()),
            holds_hdf5: defines.contains("H5open") || mentions(&elf, HDF5_MESSAGE),
            defines,
            imports: names(elf.dynamic_symbols().filter(ObjectSymbol::is_undefined)),
            libraries: if loader.is_some() { libraries(path)? } else { Vec::new() },
            loader: loader.map(Text::from),
        }))
    }
}

fn names<'data>(symbols: impl Iterator<Item = impl ObjectSymbol<'data>>) -> BTreeSet<String> {
    symbols
        .filter(ObjectSymbol::is_global)
        .filter_map(|symbol| Some(symbol.name().ok()?.to_owned()))
        .collect()
}

fn mentions<'data>(elf: &ElfFile64<'data, Endianness, impl ReadRef<'data>>, text: &[u8]) -> bool {
    let mut sections =
        [".data", ".rodata"].into_iter().filter_map(|name| elf.section_by_name(name)?.data().ok());
    sections.any(|bytes| bytes.windows(text.len()).any(|window| window == text))
}

/// `ldd` has the system's loader list them, which runs none of their code.
fn libraries(program: &Path) -> anyhow::Result<Vec<Library>> {
    let listing =
        Command::new("ldd").arg("--").arg(program).env_remove("LD_PRELOAD").env("LC_ALL", "C").output();
    let listing = listing.context("can't run ldd to list its libraries")?.stdout;
    let library = |line: &[u8]| {
        let path = line.trim_ascii().split(|&byte| byte == b' ').next()?;
        let name = path.rsplit(|&byte| byte == b'/').next().filter(|name| !name.is_empty())?;
        Some(Library { name: Text::from(name).to_string(), found: !line.ends_with(b"=> not found") })
    };
    Ok(listing.split(|&byte| byte == b'\n').filter_map(library).collect())
}

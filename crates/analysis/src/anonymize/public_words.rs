//! The only words that an anonymized log keeps. All name public software or formats, and rules go by most of them.

use crate::software::{CODE_ENDINGS, FOLDERS};

/// Those that the advice is tailored to.
const PROGRAMS: &str = "bash cdo chmod cp dash dd du find git gmx grep ksh lmp ls make mv ncap2 ncatted ncbo nccopy \
                        ncdiff ncea ncecat nces ncflint ncks ncpdq ncra ncrcat ncrename ncwa rm rsync sh sqlite3 tar \
                        unzip zip zsh";
/// Those that tell a program's language.
const LIBRARIES: &str = "libc++ libflang libgfortran libifcore libnvf libstdc++";
const EXTENSIONS: &str = ".h5 .hdf5 .nc .nc4";
const FS_TYPES: &str = "beegfs btrfs ceph cifs ext3 ext4 fuse fuse.daos fuse.lustre gpfs lustre nfs nfs4 overlay panfs \
                        ramfs tmpfs wekafs xfs zfs";
const HINTS: &str = "cb_buffer_size cb_nodes collective_buffering ind_rd_buffer_size ind_wr_buffer_size romio_cb_read \
                     romio_cb_write romio_ds_read romio_ds_write striping_factor striping_unit";
const HINT_VALUES: &str = "automatic disable enable false true";
const VERSIONED: &str = "Darshan HDF5 MPI NetCDF PnetCDF iotrace";
const MPIS: [&str; 5] = ["Open MPI", "Intel(R) MPI", "CRAY MPICH", "MVAPICH", "MPICH"];

fn has(list: &str, word: &[u8]) -> bool {
    list.split(' ').any(|listed| listed.as_bytes() == word)
}

pub(super) fn is_label(name: &[u8]) -> bool {
    has("<STDIN> <STDOUT> <STDERR> <condensed>", name)
}

pub(super) fn is_fs_type(name: &[u8]) -> bool {
    has(FS_TYPES, name)
}

/// A folder or file that gives the path its shape, or marks it as software.
pub(super) fn is_path_part(part: &[u8]) -> bool {
    let whole_names = CODE_ENDINGS.iter().filter_map(|ending| ending.strip_prefix('/'));
    part.is_empty()
        || has(". .. etc lib lib64", part)
        || FOLDERS.iter().copied().chain(whole_names).any(|listed| listed.as_bytes() == part)
        || python_in(part) == Some(part)
}

pub(super) fn extension_of(name: &[u8]) -> &'static str {
    let mut endings = EXTENSIONS.split(' ').chain(CODE_ENDINGS.iter().copied());
    // Bytecode is first written under a numbered name.
    let is_bytecode = name.split(|&byte| byte == b'.').skip(1).any(|ending| ending == b"pyc");
    if is_bytecode { ".pyc" } else { endings.find(|ending| name.ends_with(ending.as_bytes())).unwrap_or("") }
}

pub(super) fn split_journal(name: &[u8]) -> Option<(&[u8], &'static str)> {
    ["-journal", "-wal"].into_iter().find_map(|ending| Some((name.strip_suffix(ending.as_bytes())?, ending)))
}

/// The start of `name`, if that is a known program's: `gmx` of `gmx_mpi`.
pub(super) fn program_in(name: &[u8]) -> Option<&[u8]> {
    let start = name.split(|byte| b"_.".contains(byte)).next();
    python_in(name).or(start.filter(|start| has(PROGRAMS, start) && !name.ends_with(b".py")))
}

/// `python3.12` of `python3.12-config`.
fn python_in(name: &[u8]) -> Option<&[u8]> {
    let rest = name.strip_prefix(b"python").or_else(|| name.strip_prefix(b"pypy"))?;
    let version = match rest {
        [b'2' | b'3', b'.', b'0'..=b'9', b'0'..=b'9', ..] => 4,
        [b'2' | b'3', b'.', b'0'..=b'9', ..] => 3,
        [b'2' | b'3', ..] => 1,
        _ => 0,
    };
    Some(&name[..name.len() - rest.len() + version])
}

pub(super) fn library_in(name: &[u8]) -> Option<&'static str> {
    LIBRARIES.split(' ').find(|library| name.starts_with(library.as_bytes()))
}

/// Of `key=value`.
pub(super) fn is_hint(hint: &str) -> bool {
    hint.split_once('=').is_some_and(|(key, value)| {
        has(HINTS, key.as_bytes()) && (has(HINT_VALUES, value.as_bytes()) || value.parse::<u64>().is_ok())
    })
}

/// The maker and the number alone: an MPI's version also says who built it, and on which host.
pub(super) fn version(library: &[u8], stated: &str) -> Option<String> {
    let is_number =
        |word: &&str| word.contains('.') && word.split('.').all(|part| part.parse::<u16>().is_ok());
    let number = stated.split([' ', '\t', '\n', ',', '-', 'v']).find(is_number);
    let maker = MPIS.into_iter().find(|maker| stated.contains(maker));
    has(VERSIONED, library).then(|| Vec::from_iter(maker.into_iter().chain(number)).join(" "))
}

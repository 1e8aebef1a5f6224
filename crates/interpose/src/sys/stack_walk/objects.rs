//! Finds the object that holds some code. It follows the loader's list as a debugger does, without the loader's lock.

use std::ffi::CStr;
use std::iter::successors;
use std::ops::Range;

use iotrace_counters::Text;
use iotrace_live::system;
use iotrace_logfmt::Frame;
use libc::{Elf64_Ehdr, Elf64_Phdr, Elf64_Sym};

use super::memory::Memory;
use crate::sys::dynlink::{self, DT_GNU_HASH, DT_STRTAB, DT_SYMTAB};

const MOST_OBJECTS: usize = 8192;
const MOST_HEADERS: usize = 64;
const MOST_DYNAMIC_ENTRIES: usize = 1024;
const LONGEST_CHAIN: usize = 256;
const LONGEST_PATH: usize = 4096;
const NT_GNU_BUILD_ID: u32 = 3;

unsafe extern "C" {
    /// The version, and the first `link_map`.
    static _r_debug: [usize; 2];
    static program_invocation_name: usize;
}

/// The fields that begin a `link_map`: base, name, dynamic segment and next.
type LinkMap = [usize; 4];

pub(super) struct LoadedObject {
    base: usize,
    dynamic: usize,
    code: Vec<Range<usize>>,
    path: Text,
    build_id: Vec<u8>,
    /// The address of `.eh_frame_hdr`; 0 if there is none.
    pub(super) unwind_index: usize,
}

impl LoadedObject {
    /// `None` for code that was made at run time.
    pub(super) fn running(memory: &Memory, code: usize) -> Option<Self> {
        let first = memory.pointer((&raw const _r_debug).addr(), size_of::<usize>())?;
        let maps =
            successors(memory.read::<LinkMap>(first), |&[.., next]| memory.read(next)).take(MOST_OBJECTS);
        // An object's code lies before its dynamic segment. So no other's memory is touched, which may be going away.
        // Only the program itself, which stays, may have been edited to have them the other way round.
        let candidates = maps
            .enumerate()
            .filter(|&(index, [base, _, dynamic, _])| index == 0 || (base..dynamic).contains(&code));
        candidates.filter_map(|(index, map)| Self::of(memory, map, index == 0, code)).next()
    }

    fn of(memory: &Memory, [base, name, dynamic, _]: LinkMap, is_program: bool, code: usize) -> Option<Self> {
        let headers = if is_program {
            // SAFETY: this only reads what the kernel gave the process.
            unsafe { (libc::getauxval(libc::AT_PHDR) as usize, libc::getauxval(libc::AT_PHNUM) as usize) }
        } else {
            let header =
                memory.read::<Elf64_Ehdr>(base).filter(|header| header.e_ident.starts_with(b"\x7fELF"))?;
            (base.wrapping_add(header.e_phoff as usize), header.e_phnum.into())
        };
        let header =
            |index| memory.read::<Elf64_Phdr>(headers.0.wrapping_add(index * size_of::<Elf64_Phdr>()));
        let all: Vec<_> = (0..headers.1).map(header).take(MOST_HEADERS).collect::<Option<_>>()?;
        let segments = |kind: u32, flags: u32| {
            let wanted =
                all.iter().filter(move |header| header.p_type == kind && header.p_flags & flags == flags);
            wanted.map(|header| {
                let start = base.wrapping_add(header.p_vaddr as usize);
                start..start.saturating_add(header.p_memsz as usize)
            })
        };
        // Tools that edit an object may move its headers. The loader's own note tells whether these are the true ones.
        let is_it = headers.1 <= MOST_HEADERS
            && segments(libc::PT_DYNAMIC, 0).any(|segment| segment.start == dynamic)
            && segments(libc::PT_LOAD, libc::PF_X).any(|segment| segment.contains(&code));
        // SAFETY: this only reads what the kernel gave the process.
        let was_given_to_loader = is_program && unsafe { libc::getauxval(libc::AT_BASE) } == 0;
        let name = if was_given_to_loader {
            memory.read((&raw const program_invocation_name).addr())?
        } else {
            name
        };
        is_it.then(|| Self {
            base,
            dynamic,
            code: segments(libc::PT_LOAD, libc::PF_X).collect(),
            path: full_path(memory.c_string(name, LONGEST_PATH)),
            build_id: segments(libc::PT_NOTE, 0)
                .find_map(|notes| build_id(memory, notes))
                .unwrap_or_default(),
            unwind_index: segments(libc::PT_GNU_EH_FRAME, 0).next().map_or(0, |index| index.start),
        })
    }

    pub(super) fn runs(&self, code: usize) -> bool {
        self.code.iter().any(|segment| segment.contains(&code))
    }

    pub(super) fn is_ours(&self) -> bool {
        self.runs(Self::is_ours as *const () as usize)
    }

    pub(super) fn frame(&self, code: usize) -> Frame {
        let (object, build_id) = (self.path.clone(), self.build_id.clone());
        Frame { object, build_id, offset: code.wrapping_sub(self.base) as u64, sources: Vec::new() }
    }

    /// Where the object defines `name`. The loader's own tables may be unreadable by now too.
    pub(super) fn definition(&self, memory: &Memory, name: &CStr) -> Option<usize> {
        let table = |wanted: usize| {
            let entries = (0..MOST_DYNAMIC_ENTRIES)
                .map_while(|index| memory.read::<[usize; 2]>(self.dynamic + 16 * index));
            let [_, place] = entries.take_while(|&[tag, _]| tag != 0).find(|&[tag, _]| tag == wanted)?;
            // The loader makes these absolute where the segment is writable.
            Some(if place < self.base { place.wrapping_add(self.base) } else { place })
        };
        let (hashes, symbols, strings) = (table(DT_GNU_HASH)?, table(DT_SYMTAB)?, table(DT_STRTAB)?);
        let word = |index: usize| Some(memory.read::<u32>(hashes.wrapping_add(4 * index))? as usize);
        let (buckets, first_hashed, first_bucket) = (word(0)?, word(1)?, 4 + 2 * word(2)?);
        let start = word(first_bucket + (dynlink::gnu_hash(name) as usize).checked_rem(buckets)?)?;
        for index in (start..).take(LONGEST_CHAIN) {
            let is_last = word(first_bucket + buckets + index.checked_sub(first_hashed)?)? & 1 == 1;
            let symbol = memory.read::<Elf64_Sym>(symbols.wrapping_add(index * size_of::<Elf64_Sym>()))?;
            let its_name =
                memory.c_string(strings.wrapping_add(symbol.st_name as usize), name.count_bytes() + 1);
            if symbol.st_shndx != 0 && its_name == name.to_bytes() {
                return Some(self.base.wrapping_add(symbol.st_value as usize));
            }
            (!is_last).then_some(())?;
        }
        None
    }
}

/// The loader has no name for the program, and has others as they were asked for.
fn full_path(name: Vec<u8>) -> Text {
    let found = match &name[..] {
        [b'/', ..] => None,
        [] => rustix::fs::readlink(c"/proc/self/exe", Vec::new()).ok().map(|path| {
            let path = path.as_bytes();
            path.strip_suffix(b" (deleted)").unwrap_or(path).into()
        }),
        _ => {
            rustix::process::getcwd(Vec::new()).ok().and_then(|here| system::absolute(&name, here.as_bytes()))
        }
    };
    found.unwrap_or(Text(name))
}

fn build_id(memory: &Memory, notes: Range<usize>) -> Option<Vec<u8>> {
    let mut rest = memory.bytes(notes.start, notes.len().min(4096))?;
    loop {
        let &[name_len, len, kind] = rest.split_off(..12)?.as_chunks().0 else { return None };
        let [name_len, len] = [name_len, len].map(|len| u32::from_ne_bytes(len) as usize);
        let (name, content) =
            (rest.split_off(..name_len.next_multiple_of(4))?, rest.split_off(..len.next_multiple_of(4))?);
        if u32::from_ne_bytes(kind) == NT_GNU_BUILD_ID && name == b"GNU\0" {
            return Some(content[..len].to_vec());
        }
    }
}

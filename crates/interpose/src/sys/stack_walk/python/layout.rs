//! Where each version of CPython keeps what a stack needs. From 3.13 on, the interpreter publishes that itself.

use std::ffi::CStr;

use crate::sys::stack_walk::memory::Memory;

/// Offsets of fields.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// The 11 of 3.11.
    pub(super) minor: u8,
    /// The pointers to follow from the thread's state.
    pub(super) current_frame: [Option<usize>; 2],
    // In a frame.
    pub(super) previous: usize,
    pub(super) code: usize,
    pub(super) instruction: usize,
    pub(super) owner: Option<usize>,
    // In code.
    pub(super) file: usize,
    pub(super) name: usize,
    pub(super) line_table: usize,
    pub(super) first_line: usize,
    pub(super) bytecode: usize,
    // In any object, in `bytes` and in `str`.
    pub(super) object_type: usize,
    pub(super) bytes_len: usize,
    pub(super) bytes: usize,
    pub(super) string_len: usize,
    pub(super) string_state: usize,
    /// The bits of that state which come before `kind`.
    pub(super) kind_shift: u32,
    /// The characters of a string that is ASCII, and of any other.
    pub(super) ascii: usize,
    pub(super) wide: usize,
}

const V3_9: Layout = Layout {
    minor: 9,
    current_frame: [Some(24), None],
    previous: 24,
    code: 32,
    instruction: 104,
    owner: None,
    file: 104,
    name: 112,
    line_table: 120,
    first_line: 40,
    bytecode: 0,
    object_type: 8,
    bytes_len: 16,
    bytes: 32,
    string_len: 16,
    string_state: 32,
    kind_shift: 2,
    ascii: 48,
    wide: 72,
};
const V3_10: Layout = Layout { minor: 10, instruction: 96, ..V3_9 };
const V3_11: Layout = Layout {
    minor: 11,
    current_frame: [Some(56), Some(8)],
    previous: 48,
    instruction: 56,
    file: 112,
    name: 128,
    line_table: 136,
    first_line: 72,
    bytecode: 184,
    ..V3_9
};
const V3_12: Layout = Layout {
    minor: 12,
    current_frame: [Some(56), Some(0)],
    previous: 8,
    code: 0,
    owner: Some(70),
    first_line: 68,
    bytecode: 192,
    ascii: 40,
    wide: 56,
    ..V3_11
};

impl Layout {
    /// `find` gives the address of one of the interpreter's symbols.
    pub(super) fn of(memory: &Memory, find: impl Fn(&'static CStr) -> Option<usize>) -> Option<Self> {
        // Before 3.11 there is no number to read, but each version brought new functions.
        let Some(version) = find(c"Py_Version") else {
            return find(c"Py_NewRef").map(|_| V3_10).or_else(|| find(c"PyFrame_GetBack").map(|_| V3_9));
        };
        match memory.read::<usize>(version)? >> 16 {
            0x030b => Some(V3_11),
            0x030c => Some(V3_12),
            0x030d => Self::published(memory, find(c"_PyRuntime")?, 13, [184, 232, 280, 360, 520, 544]),
            0x030e => Self::published(memory, find(c"_PyRuntime")?, 14, [208, 256, 320, 408, 600, 624]),
            _ => None,
        }
    }

    /// `groups` says where `_Py_DebugOffsets`, at `table`, has the first offset that is needed of each structure.
    fn published(memory: &Memory, table: usize, minor: u8, groups: [usize; 6]) -> Option<Self> {
        memory.bytes(table, 8).filter(|&cookie| cookie == b"xdebugpy")?;
        let [thread, frame, code, object, bytes, string] = groups;
        let field = |group: usize, index: usize| memory.read::<usize>(table + group + 8 * index);
        let is_free_threaded = field(0, 2)? != 0;
        Some(Self {
            minor,
            current_frame: [Some(field(thread, 0)?), None],
            previous: field(frame, 0)?,
            code: field(frame, 1)?,
            instruction: field(frame, 2)?,
            owner: Some(field(frame, 4)?),
            file: field(code, 0)?,
            name: field(code, 2)?,
            line_table: field(code, 3)?,
            first_line: field(code, 4)?,
            bytecode: field(code, 8)?,
            object_type: field(object, 0)?,
            bytes_len: field(bytes, 0)?,
            bytes: field(bytes, 1)?,
            string_state: field(string, 0)?,
            string_len: field(string, 1)?,
            kind_shift: if is_free_threaded && minor >= 14 { 8 } else { 2 },
            ascii: field(string, 2)?,
            wide: field(string, 2)?.wrapping_add(V3_12.wide - V3_12.ascii),
        })
    }
}

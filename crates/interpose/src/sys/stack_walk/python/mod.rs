//! Reads this thread's Python frames. They can't change while it is inside a wrapper, so the GIL is not needed.

mod layout;
mod lines;

use std::iter::successors;

use iotrace_counters::Text;
use iotrace_logfmt::{Frame, Source};

use self::layout::Layout;
use super::memory::Memory;
use super::objects::LoadedObject;

const LONGEST_NAME: usize = 1024;
const LONGEST_LINE_TABLE: usize = 1 << 20;
const MOST_FRAMES_SEEN: usize = 1024;
/// From this value on, a frame's owner is the interpreter, and the frame is no call.
const NOT_A_CALL: u8 = 3;

pub(super) struct Interpreter {
    layout: Layout,
    code_type: usize,
    /// `PyGILState_GetThisThreadState`, which only reads a variable of the thread, even before and after Python runs.
    thread_state: usize,
    /// That function's first bytes. They tell if the interpreter was unloaded past our `dlclose`.
    thread_state_code: [u8; 32],
}

impl Interpreter {
    /// `None` unless the object is a CPython of a known version.
    pub(super) fn defined_by(memory: &Memory, object: &LoadedObject) -> Option<Self> {
        let find = |name| object.definition(memory, name);
        let thread_state = find(c"PyGILState_GetThisThreadState")?;
        Some(Self {
            layout: Layout::of(memory, find)?,
            code_type: find(c"PyCode_Type")?,
            thread_state,
            thread_state_code: memory.read(thread_state)?,
        })
    }

    pub(super) fn is_running(&self, memory: &Memory) -> bool {
        self.calls(memory).next().is_some()
    }

    /// Innermost first.
    pub(super) fn frames(&self, memory: &Memory) -> impl Iterator<Item = Frame> {
        self.calls(memory).map_while(move |(frame, code)| {
            let text = |field| self.string(memory, memory.pointer(code, field)?);
            let (function, file) = (text(self.layout.name)?, text(self.layout.file)?);
            let line = self.line(memory, frame, code).unwrap_or(0);
            Some(Frame { sources: vec![Source { function, file, line }], ..Frame::default() })
        })
    }

    /// The address of each frame, and of its code.
    fn calls(&self, memory: &Memory) -> impl Iterator<Item = (usize, usize)> {
        let layout = &self.layout;
        let thread = match memory.read(self.thread_state) == Some(self.thread_state_code) {
            // SAFETY: the function is still there, has this type, and takes no lock.
            true => unsafe {
                std::mem::transmute::<usize, unsafe extern "C" fn() -> usize>(self.thread_state)()
            },
            false => 0,
        };
        let innermost = layout
            .current_frame
            .iter()
            .flatten()
            .try_fold(thread, |holder, &field| memory.pointer(holder, field));
        let frames =
            successors(innermost, |&frame| memory.pointer(frame, layout.previous)).take(MOST_FRAMES_SEEN);
        frames.filter_map(move |frame| {
            let owner = layout.owner.map_or(Some(0), |field| memory.read::<u8>(frame.wrapping_add(field)))?;
            // Python 3.14 keeps flags in the low bits.
            let code = memory.pointer(frame, layout.code)? & !3;
            (owner < NOT_A_CALL && memory.pointer(code, layout.object_type)? == self.code_type)
                .then_some((frame, code))
        })
    }

    fn line(&self, memory: &Memory, frame: usize, code: usize) -> Option<u32> {
        let layout = &self.layout;
        let table = memory.pointer(code, layout.line_table)?;
        let len = memory.read::<usize>(table.wrapping_add(layout.bytes_len))?;
        let table = memory.bytes(table.wrapping_add(layout.bytes), len.min(LONGEST_LINE_TABLE))?;
        let first = memory.read::<i32>(code.wrapping_add(layout.first_line))?;
        let field = frame.wrapping_add(layout.instruction);
        let moved = match layout.minor {
            9 => lines::by_steps(table, memory.read::<i32>(field)?.into()),
            10 => lines::by_ranges(table, 2 * i64::from(memory.read::<i32>(field)?))?,
            _ => {
                let offset = memory.read::<usize>(field)?.wrapping_sub(code.wrapping_add(layout.bytecode));
                lines::by_locations(table, offset as i64)?
            }
        };
        u32::try_from(i64::from(first) + moved).ok()
    }

    /// In UTF-8, with the bytes that Python could not decode in a file's name put back.
    fn string(&self, memory: &Memory, string: usize) -> Option<Text> {
        let layout = &self.layout;
        let len = memory.read::<usize>(string.wrapping_add(layout.string_len))?.min(LONGEST_NAME);
        let state = memory.read::<u32>(string.wrapping_add(layout.string_state))? >> layout.kind_shift;
        let (width, is_compact, is_ascii) = (state as usize & 7, state & 8 != 0, state & 16 != 0);
        if !is_compact || !matches!(width, 1 | 2 | 4) {
            return None;
        }
        if is_ascii {
            return Some(memory.bytes(string.wrapping_add(layout.ascii), len)?.into());
        }
        let mut text = Vec::new();
        for unit in memory.bytes(string.wrapping_add(layout.wide), len * width)?.chunks(width) {
            let number = unit.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
            match char::from_u32(number) {
                Some(letter) => text.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
                None => text.push(number as u8),
            }
        }
        Some(Text(text))
    }
}

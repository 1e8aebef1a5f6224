//! Walks the calling thread's stack by the objects' own unwind tables, and reads its Python frames.
//!
//! It takes no lock, calls nothing of the program's and trusts no address. A stack that can't be followed is shorter.
#![allow(unsafe_code)]

mod memory;
mod objects;
mod python;
mod rules;

use std::collections::BTreeMap;

use iotrace_logfmt::Frame;

use self::memory::Memory;
use self::objects::LoadedObject;
use self::python::Interpreter;
use self::rules::{Registers, Rule};
use super::arch::Position;

/// Of a deeper stack, the innermost frames are kept.
const MOST_FRAMES: usize = 96;
/// Each takes about 200 bytes.
const MOST_KNOWN_PLACES: usize = 8192;

/// What is known of a place in the code.
#[derive(Clone, Copy)]
struct Place {
    /// `None` where the stack ends.
    rule: Option<Rule>,
    owner: Owner,
}

#[derive(Clone, Copy)]
enum Owner {
    ThisLibrary,
    /// With the frame's number.
    Program(u32),
    Interpreter(u32),
}

/// Remembers what it has read of the loaded objects, so a new one is needed after any was unloaded.
#[derive(Default)]
pub(crate) struct StackWalker {
    objects: Vec<LoadedObject>,
    places: BTreeMap<usize, Place>,
    /// With the index of its object.
    interpreter: Option<(usize, Interpreter)>,
}

impl StackWalker {
    /// The frames from `start` outwards, as numbered by `number_of`. Python's take the place of the interpreter's own.
    ///
    /// # Safety
    /// `start` was taken in a function of this thread that has not returned, and meanwhile no object is unloaded.
    pub(crate) unsafe fn walk(
        &mut self,
        start: Position,
        number_of: &mut dyn FnMut(&Frame) -> Option<u32>,
    ) -> Vec<u32> {
        // SAFETY: sound tables lead only to this thread's stack, to objects that it runs and to its own Python frames,
        // which all stay. The loader's list and the state of a daemon thread may be freed meanwhile, and wrong tables may
        // lead anywhere. That does harm only if another thread unmaps that very page within these microseconds.
        let memory = &unsafe { Memory::new() };
        let (mut frames, mut registers) = (Vec::with_capacity(MOST_FRAMES), Some(Registers::at(start)));
        let mut has_asked_python = false;
        // Our own frames count too, so that a circle ends.
        for _ in 0..MOST_FRAMES {
            let Some(here) = registers else { break };
            let Some(place) = self.place(memory, here.code, number_of) else { break };
            match (place.owner, &self.interpreter) {
                (Owner::ThisLibrary, _) => {}
                (Owner::Interpreter(_), Some((_, python)))
                    if !has_asked_python && python.is_running(memory) =>
                {
                    break;
                }
                (Owner::Interpreter(number), _) => {
                    has_asked_python = true;
                    frames.push(number);
                }
                (Owner::Program(number), _) => frames.push(number),
            }
            registers = place.rule.and_then(|rule| rule.caller(memory, &here));
        }
        if let Some((_, python)) = self.interpreter.as_ref().filter(|_| !has_asked_python) {
            frames.extend(python.frames(memory).take(MOST_FRAMES).map_while(|frame| number_of(&frame)));
        }
        frames
    }

    fn place(
        &mut self,
        memory: &Memory,
        code: usize,
        number_of: &mut dyn FnMut(&Frame) -> Option<u32>,
    ) -> Option<Place> {
        if let Some(&place) = self.places.get(&code) {
            return Some(place);
        }
        let index = self.object_index(memory, code)?;
        let object = &self.objects[index];
        let owner = match &self.interpreter {
            _ if object.is_ours() => Owner::ThisLibrary,
            Some((interpreter, _)) if *interpreter == index => {
                Owner::Interpreter(number_of(&object.frame(code))?)
            }
            _ => Owner::Program(number_of(&object.frame(code))?),
        };
        let place = Place { rule: Rule::find(memory, object.unwind_index, code), owner };
        if self.places.len() < MOST_KNOWN_PLACES {
            self.places.insert(code, place);
        }
        Some(place)
    }

    fn object_index(&mut self, memory: &Memory, code: usize) -> Option<usize> {
        self.objects.iter().position(|object| object.runs(code)).or_else(|| {
            let (index, object) = (self.objects.len(), LoadedObject::running(memory, code)?);
            if self.interpreter.is_none() {
                self.interpreter = Interpreter::defined_by(memory, &object).map(|found| (index, found));
            }
            self.objects.push(object);
            Some(index)
        })
    }
}

//! How a frame leads to its caller's, as `.eh_frame` says it, for the few registers that frames are found by.

use gimli::{
    BaseAddresses, CfaRule, EhFrame, EndianSlice, NativeEndian, Operation, Register, RegisterRule,
    UnwindContext, UnwindContextStorage, UnwindExpression, UnwindSection, UnwindTableRow, Vendor,
};

use super::memory::Memory;
use crate::sys::arch::{FRAME_REGISTERS, Position, without_signature};

/// The version and encodings of the only kind of `.eh_frame_hdr` that linkers make: a table of 4-byte distances.
const USUAL_INDEX: [u8; 4] = [1, 0x1b, 0x03, 0x3b];
const LONGEST_ENTRY: usize = 1 << 20;

/// Indexes into [`FRAME_REGISTERS`].
const STACK: usize = 0;
const RETURN: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Registers {
    /// An address within the instruction that the frame is at.
    pub(super) code: usize,
    /// Those of [`FRAME_REGISTERS`]. 0 where one is not known.
    values: [usize; 4],
}

impl Registers {
    pub(super) fn at(start: Position) -> Self {
        Self { code: start.code, values: start.registers }
    }
}

#[derive(Clone, Copy)]
enum Base {
    /// The canonical frame address, which is the caller's stack pointer.
    Frame,
    Register(u8),
}

#[derive(Clone, Copy)]
struct Value {
    base: Base,
    offset: i32,
    /// Whether the value is what lies at that address.
    is_stored: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Rule {
    frame: Value,
    /// The caller's registers, after its stack pointer.
    restored: [Option<Value>; 3],
    /// The caller was interrupted by a signal, and may have been on another stack.
    is_signal: bool,
}

struct OnStack;

impl UnwindContextStorage<usize> for OnStack {
    type Rules = [(Register, RegisterRule<usize>); 40];
    type Stack = [UnwindTableRow<usize, Self>; 4];
}

type Table<'a> = EhFrame<EndianSlice<'a, NativeEndian>>;

impl Rule {
    /// `index` is the address of the object's `.eh_frame_hdr`.
    pub(super) fn find(memory: &Memory, index: usize, code: usize) -> Option<Self> {
        let entry = entry_before(memory, index, code)?;
        let common = entry.checked_add(4)?.checked_sub(memory.read::<u32>(entry.checked_add(4)?)? as usize)?;
        let checked_end = |start: usize| {
            let len = Some(memory.read::<u32>(start)? as usize + 4).filter(|&len| len <= LONGEST_ENTRY)?;
            memory.bytes(start, len).map(|_| start + len)
        };
        let end = checked_end(entry).filter(|_| checked_end(common).is_some_and(|end| end <= entry))?;
        // SAFETY: the slice lies in the object's table. gimli reads only the two entries, which have been checked.
        let mut table = Table::new(
            unsafe { std::slice::from_raw_parts(common as *const u8, end - common) },
            NativeEndian,
        );
        table.set_vendor(if cfg!(target_arch = "aarch64") { Vendor::AArch64 } else { Vendor::Default });
        let bases = BaseAddresses::default().set_eh_frame(common as u64);
        let entry = table.fde_from_offset(&bases, (entry - common).into(), Table::cie_from_offset).ok()?;
        let mut context = UnwindContext::<usize, OnStack>::new_in();
        let row = entry.unwind_info_for_address(&table, &bases, &mut context, code as u64).ok()?;

        let expression =
            |expression: &UnwindExpression<usize>| simple_value(&table, entry.cie().encoding(), expression);
        let frame = match row.cfa() {
            CfaRule::RegisterAndOffset { register, offset } => in_register(*register, *offset)?,
            CfaRule::Expression(sum) => expression(sum)?,
        };
        let restored = |&number: &u16| match row.register(Register(number)) {
            None | Some(RegisterRule::SameValue) => in_register(Register(number), 0),
            Some(RegisterRule::Register(other)) => in_register(other, 0),
            Some(RegisterRule::Offset(offset)) => {
                Some(Value { base: Base::Frame, offset: offset.try_into().ok()?, is_stored: true })
            }
            Some(RegisterRule::Expression(address)) => expression(&address)
                .filter(|address| !address.is_stored)
                .map(|address| Value { is_stored: true, ..address }),
            Some(_) => None,
        };
        let [_, others @ ..] = &FRAME_REGISTERS;
        Some(Self {
            frame,
            restored: others.each_ref().map(restored),
            is_signal: entry.is_signal_trampoline(),
        })
    }

    pub(super) fn caller(&self, memory: &Memory, callee: &Registers) -> Option<Registers> {
        let compute = |value: Value, frame: usize| {
            let base = match value.base {
                Base::Frame => frame,
                Base::Register(index) => callee.values[usize::from(index)],
            };
            let sum = (base != 0).then(|| base.wrapping_add_signed(value.offset as isize))?;
            if value.is_stored { memory.read(sum) } else { Some(sum) }
        };
        let frame = compute(self.frame, 0).filter(|&frame| self.is_signal || frame > callee.values[STACK])?;
        let [first, second, third] =
            self.restored.map(|value| value.and_then(|value| compute(value, frame)).unwrap_or(0));
        let mut values = [frame, first, second, third];
        // The caller's own return address is in no register any more.
        let resumed = without_signature(std::mem::take(&mut values[RETURN]));
        Some(Registers { code: resumed.checked_sub((!self.is_signal).into())?, values })
    }
}

/// The address of the last entry that starts at or before `code`.
fn entry_before(memory: &Memory, index: usize, code: usize) -> Option<usize> {
    memory.read::<[u8; 4]>(index).filter(|&encodings| encodings == USUAL_INDEX)?;
    let row = |number: usize| {
        Some(
            memory
                .read::<[i32; 2]>(index + 12 + 8 * number)?
                .map(|to| index.wrapping_add_signed(to as isize)),
        )
    };
    let (mut low, mut high) = (0, memory.read::<u32>(index + 8)? as usize);
    while low < high {
        let middle = low.midpoint(high);
        (low, high) = if row(middle)?[0] <= code { (middle + 1, high) } else { (low, middle) };
    }
    Some(row(low.checked_sub(1)?)?[1])
}

fn in_register(register: Register, offset: i64) -> Option<Value> {
    let index = FRAME_REGISTERS.iter().position(|&known| known == register.0)?;
    Some(Value { base: Base::Register(index as u8), offset: offset.try_into().ok()?, is_stored: false })
}

/// A register plus an offset, or what lies there. Signal frames and realigned stacks need no more.
fn simple_value(
    table: &Table,
    encoding: gimli::Encoding,
    expression: &UnwindExpression<usize>,
) -> Option<Value> {
    let mut operations = expression.get(table).ok()?.operations(encoding);
    let Operation::RegisterOffset { register, offset, .. } = operations.next().ok()?? else { return None };
    let is_stored = match (operations.next().ok()?, operations.next().ok()?) {
        (None, _) => false,
        (Some(Operation::Deref { .. }), None) => true,
        _ => return None,
    };
    Some(Value { is_stored, ..in_register(register, offset)? })
}

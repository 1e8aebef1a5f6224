//! `flush-heavy` and `small-buffer`: the buffer of a stream, in C or in a language's runtime, does too little.

use std::ops::RangeInclusive;

use super::cost::overhead;
use super::prelude::*;
use super::small_calls::LEAST_CALLS;
use crate::mounts::Transfers;

const SMALL_BUFFER: Threshold =
    Threshold::new("small-buffer", Bytes(128 << 10), "A buffer of up to this size is small");
const AT_STAKE: &str =
    "The time in the calls that reached the kernel, times the share that goes to making them.";

/// The buffers of C++, Python and gfortran are of about 4 or 8 KiB.
const RUNTIME_BUFFERS: RangeInclusive<f64> = 4000.0..=8500.0;
/// A stream that reaches the kernel with less than this was flushed.
const FLUSHED_BYTES: f64 = 2048.0;

pub(super) const FLUSHES: Rule = Rule {
    code: "flush-heavy",
    doc: "A stream is flushed long before its buffer is full: by `fflush`, `std::endl`, `flush=True` or `FLUSH`, or because \
          it is line-buffered.",
    at_stake: AT_STAKE,
    on_darshan: Some("Only calls of `fflush` are known."),
    thresholds: &[LEAST_CALLS],
    explains: &["small-writes", "straggler"],
    check: RuleCheck::Each(flushes),
};

pub(super) const BUFFER: Rule = Rule {
    code: "small-buffer",
    doc: "A stream has no buffer, or one that is so small that it fills again and again.",
    at_stake: AT_STAKE,
    on_darshan: Some("It never fires, since Darshan does not record when a stream reaches the kernel."),
    thresholds: &[SMALL_BUFFER, LEAST_CALLS],
    explains: &["small-writes", "small-reads", "misaligned", "straggler"],
    check: RuleCheck::Each(|context, group| {
        Symptom::worse_direction(|direction| buffer(context, group, direction))
    }),
};

/// The language whose runtime made these calls on a descriptor, one after the other.
fn runtime(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> Option<Language> {
    let is_stream = group.layer() == Layer::POSIX
        && group.get(direction.consecutive()) >= 0.9 * (group.get(direction.calls()) - group.uses)
        && context.file_groups.is_plain(group);
    is_stream
        .then(|| context.caller(group).language)
        .filter(|language| !matches!(language, Language::C | Language::Shell))
}

fn flushes(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (transfers, is_stdio) = (enough(context, group, Direction::Write)?, is_buffered(group.layer()));
    if transfers.mean_size() >= FLUSHED_BYTES {
        return None;
    }
    let advice = match runtime(context, group, Direction::Write) {
        Some(Language::Cxx) => {
            "End lines with '\\n' in place of std::endl, and drop std::flush and std::unitbuf."
        }
        Some(Language::Python) => {
            "Drop flush=True and the calls of flush(), and open the file with its default buffering."
        }
        Some(_) => "Drop the FLUSH statements, and leave GFORTRAN_UNBUFFERED_ALL unset.",
        None if is_stdio && context.caller(group).language == Language::Shell => {
            "A shell writes each line by itself. Collect the lines in a variable or an array, and print them once."
        }
        None if is_stdio
            && group.get(Counter::FLUSHES) >= transfers.calls / 2.0
            && group.get(Counter::LINE_BUFFERED) == 0.0 =>
        {
            match context.caller(group).is("lmp") {
                true => "Set `thermo_modify flush no` and `dump_modify ID flush no`.",
                false => "Call fflush less often, such as once in a few seconds.",
            }
        }
        None if group.get(Counter::LINE_BUFFERED) > 0.0 => {
            "Buffer the stream fully: setvbuf(file, NULL, _IOFBF, 0), in place of _IOLBF or setlinebuf."
        }
        None => return None,
    };
    let headline = format!(
        "the stream is flushed {}, after {} on average",
        times(transfers.calls),
        bytes(transfers.mean_size())
    );
    Some(symptom(context, group, Direction::Write, transfers, headline).advice(advice))
}

fn buffer(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> Option<Symptom> {
    let transfers = enough(context, group, direction)?;
    let (size, capacity) = (transfers.mean_size(), group.get(Counter::BUFFER_SIZE));
    // A stream whose calls are as large as its buffer passes them straight on.
    let spills =
        group.get(direction.calls()) >= 2.0 * transfers.calls && size >= FLUSHED_BYTES.max(capacity / 2.0);
    // Without a buffer, a runtime looks for the end of a line byte by byte.
    let language =
        runtime(context, group, direction).filter(|_| RUNTIME_BUFFERS.contains(&size) || size <= 1.0);
    let advice = match language {
        _ if size > context.limit(SMALL_BUFFER) || !context.measures(group, Counter::CLOSES) => return None,
        Some(Language::Cxx) => {
            "Give the stream a larger buffer before it is opened: stream.rdbuf()->pubsetbuf(buffer, 1 << 20)."
        }
        Some(Language::Python) => "Give the file a larger buffer: open(..., buffering=2**20).",
        Some(_) => {
            "Give the runtime a larger buffer: export GFORTRAN_FORMATTED_BUFFER_SIZE=1048576, or for Intel's FORT_BUFFERED=true."
        }
        None if !is_buffered(group.layer()) || !spills && capacity != 1.0 => return None,
        None if context.caller(group).is("gmx") => {
            "Have GROMACS give its files a larger buffer with setvbuf: export GMX_LOG_BUFFER=1048576."
        }
        None if group.get(Counter::OPENS) == 0.0 => direction.pick(
            "Give standard input a larger buffer: stdbuf -i1M PROGRAM.",
            "Give standard output a larger buffer: stdbuf -o1M PROGRAM.",
        ),
        None => {
            "Give the stream a larger buffer just after fopen: setvbuf(file, malloc(1 << 20), _IOFBF, 1 << 20)."
        }
    };
    let headline = match capacity {
        _ if capacity == 1.0 || size <= 1.0 => {
            format!("a stream without a buffer makes {}", counted(transfers.calls, call(direction)))
        }
        _ => format!(
            "a buffer of {} {} {}",
            bytes(capacity.max(size)),
            direction.pick("is refilled", "spills"),
            times(transfers.calls)
        ),
    };
    Some(symptom(context, group, direction, transfers, headline).advice(advice))
}

fn enough(context: &RuleContext, group: &FileGroupStats, direction: Direction) -> Option<Transfers> {
    // Files that are simply small reach the kernel once each, whatever their buffer.
    let is_enough = |transfers: &Transfers| {
        transfers.calls >= 4.0 * group.get(Counter::OPENS)
            && context.are_enough(transfers.calls, LEAST_CALLS, transfers.nanos)
    };
    group.layer().is_lowest().then(|| Transfers::of(group, direction)).filter(is_enough)
}

fn symptom(
    context: &RuleContext,
    group: &FileGroupStats,
    direction: Direction,
    transfers: Transfers,
    headline: String,
) -> Symptom {
    let Transfers { calls, bytes: moved, nanos } = transfers;
    let evidence = format!(
        "{} reached the kernel in {}, of {} each.",
        bytes(moved),
        counted(calls, call(direction)),
        duration(nanos / calls)
    );
    context
        .symptom(group, nanos * overhead(calls, context.call_cost(group), moved), headline)
        .evidence(evidence)
        .only(direction)
}

//! A job's regular bursts of I/O, in sentences.

use std::io::{self, Write};

use iotrace_analysis::phases::Phase;

use crate::style::{WARNING, paint};
use crate::units::{bytes, count, duration, shorten};

const LISTED_PHASES: usize = 3;
const NAMES_WIDTH: usize = 36;

pub(crate) fn text(phases: &[Phase], out: &mut dyn Write) -> io::Result<()> {
    for phase in phases.iter().take(LISTED_PHASES) {
        writeln!(out, "{}", sentence(phase))?;
        if let Some(slow) = slow_sentence(phase) {
            writeln!(out, "{}", paint(WARNING, slow))?;
        }
    }
    Ok(())
}

/// `12 times, a checkpoint of 2.10 GiB every 5 min 10 s, taking 41.0 s, to ckpt_*.h5.`
pub(crate) fn sentence(phase: &Phase) -> String {
    let files = match shorten(&phase.files.join(" and "), NAMES_WIDTH) {
        names if names.is_empty() => names,
        names => format!(", {} {names}", phase.direction.pick("from", "to")),
    };
    format!(
        "{} times, a {} of {} every {}, taking {}{}{files}.",
        count(phase.bursts.len() as i64),
        noun(phase),
        bytes(phase.bytes),
        duration(phase.period_nanos),
        if phase.is_below_resolution() { "at most " } else { "" },
        duration(phase.nanos),
    )
}

/// `Slow: checkpoint 7 took 2 min 03 s, 31 min 00 s into the job.`
pub(crate) fn slow_sentence(phase: &Phase) -> Option<String> {
    let slow = phase.slow_bursts();
    let ((number, slowest), others) = slow.split_first()?;
    let others = match others.len() {
        0 => String::new(),
        1 => " One more was slow.".to_owned(),
        more => format!(" {} more were slow.", count(more as i64)),
    };
    let (took, at) = (duration(slowest.nanos), duration(slowest.start));
    Some(format!("Slow: {} {number} took {took}, {at} into the job.{others}", noun(phase)))
}

pub(crate) fn noun(phase: &Phase) -> &'static str {
    phase.direction.pick("read", "checkpoint")
}

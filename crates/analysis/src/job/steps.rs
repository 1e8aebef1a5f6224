//! The steps of a script or workflow: its runs by command, with commands that differ only in numbers as one.

use std::collections::HashMap;

use iotrace_logfmt::Run;

use super::Job;
use crate::units::program;

/// A job with more commands than this has a step for each program.
const MOST_COMMANDS: usize = 64;

impl Job {
    /// The step of each run. Steps are numbered as they begin.
    pub(crate) fn step_numbers(&self) -> &[u32] {
        self.step_numbers.get_or_init(|| self.number_steps())
    }

    fn number_steps(&self) -> Vec<u32> {
        let numbered = |key: fn(&Run) -> Vec<u8>| {
            let mut numbers = HashMap::new();
            let number_of = |run| {
                let next = numbers.len() as u32;
                *numbers.entry(key(run)).or_insert(next)
            };
            (Vec::from_iter(self.runs().iter().map(number_of)), numbers.len())
        };
        match numbered(without_numbers) {
            (steps, ..=MOST_COMMANDS) => steps,
            _ => numbered(|run| program(&run.info.command).unwrap_or_default().0).0,
        }
    }
}

fn without_numbers(run: &Run) -> Vec<u8> {
    let bytes = run.info.command.iter().flat_map(|word| word.iter().copied().chain([0]));
    bytes.filter(|byte| !byte.is_ascii_digit()).collect()
}

//! `baseline`, `check`, `diff` and `scale`.

mod diff;
mod evidence;
mod false_alarms;
mod format;
mod outputs;
mod regressions;
mod rules;
mod samples;
mod scale;
mod support;
mod update;

//! One job's per-call trace, for Perfetto.

use anyhow::ensure;
use iotrace_analysis::units::counted;
use iotrace_render::export::perfetto;

use super::Args;
use crate::input::{Presence, Subject};
use crate::output::{self, progress};

pub(super) fn write(args: &Args) -> anyhow::Result<()> {
    let job = args.one_job()?;
    let presence = Subject::Events.presence_in(&job);
    ensure!(presence != Presence::Absent, Subject::Events.why_absent());
    Subject::Events.explain(presence);
    if let dropped @ 1.. = job.dropped_events() {
        output::warn(format_args!("the trace lacks {}: raise IOTRACE_MEMORY", counted(dropped, "call")));
    }
    output::write_file(&args.output, |out| {
        // The calls are sorted before any is written, so going through them says little of how far it has got.
        let _spinner = progress::spinner("exporting");
        perfetto(&job, out)
    })
}

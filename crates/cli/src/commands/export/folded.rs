//! One job's stacks, for flame graph tools.

use anyhow::ensure;
use iotrace_render::sites;

use super::Args;
use crate::output;

pub(super) fn write(args: &Args) -> anyhow::Result<()> {
    let job = args.one_job()?;
    ensure!(!job.stacks().is_empty(), sites::NO_STACKS);
    output::write_file(&args.output, |out| sites::folded(job.stacks(), out))
}

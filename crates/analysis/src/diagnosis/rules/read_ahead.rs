//! `read-ahead`: the kernel reads ahead in a mapped file where it should not, or does not where it should.

use iotrace_counters::Activity;

use super::prelude::*;
use crate::diagnosis::unseen_waits;

const LEAST_FAULTS: Threshold = Threshold::new("mapped-faults", Number(50.0), "The fewest major faults");

const PAGE_BYTES: f64 = 4096.0;
/// The bit of `MAP_ADVICE` for `MADV_RANDOM`.
const RANDOM: i64 = 2;

pub(super) const RULE: Rule = Rule {
    code: "read-ahead",
    doc: "Faults in a mapped file each fetch many pages, while most of the file is never fetched. Or read-ahead was turned \
          off, and most of the file is fetched page by page.",
    at_stake: "The estimated time in those faults, less what the better way would take at `storage-rate`.",
    on_darshan: Some("It never fires, since Darshan does not count faults."),
    thresholds: &[LEAST_FAULTS],
    explains: &[],
    check: RuleCheck::Each(judge),
};

fn judge(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let faults = Some(group.get(Counter::MAJOR_FAULTS))
        .filter(|&faults| faults >= context.limit(LEAST_FAULTS).max(1.0))?;
    let (share, mapped) = (faults / unseen_waits::mapped_faults(context), group.get(Counter::MAPPED_BYTES));
    let (nanos, fetched) =
        (share * unseen_waits::for_page_faults(context), share * unseen_waits::faulted_bytes(context));
    let is_off = group.merged.get(Counter::MAP_ADVICE) & RANDOM != 0;
    let (advice, headline, saved) = if is_off && faults * PAGE_BYTES >= mapped / 4.0 {
        let saved = nanos - context.elapsed(group, mapped * context.usual_byte_nanos());
        (
            "MADV_SEQUENTIAL",
            format!("without read-ahead, a mapping is fetched in {}", counted(faults, "page fault")),
            saved,
        )
    } else if !is_off && fetched >= 8.0 * faults * PAGE_BYTES && fetched < 0.8 * mapped {
        // A fault for a single page still waits, about as long as 64 KiB take to move.
        let saved = nanos * (1.0 - (16.0 * faults * PAGE_BYTES / fetched).min(0.5));
        (
            "MADV_RANDOM",
            format!("read-ahead fetches {} for each page fault in a mapping", bytes(fetched / faults)),
            saved,
        )
    } else {
        return None;
    };
    let evidence = format!(
        "{} were mapped. {} fetched {} from storage, in an estimated {}.",
        bytes(mapped),
        counted(faults, "page fault"),
        bytes(fetched.max(faults * PAGE_BYTES)),
        duration(nanos)
    );
    let advice = match context.caller(group).language {
        Language::Python => format!(
            "Tell the kernel how the file is used: mapping.madvise(mmap.{advice}), for a numpy.memmap on its _mmap."
        ),
        _ => format!(
            "Tell the kernel how the file is used, just after mmap: madvise(start, length, {advice})."
        ),
    };
    Some(
        Symptom::new(saved, headline)
            .about(group)
            .caused_in(Activity::Read)
            .evidence(evidence)
            .advice(advice),
    )
}

//! `incomplete`: the log does not show all of the job's I/O, so the other findings may not tell the whole story.

use iotrace_logfmt::topic;

use super::prelude::*;

const LEAST_UNSEEN: Threshold = Threshold::new(
    "unseen-bytes",
    Bytes(16 << 20),
    "With less unseen data than this for each process, the finding is low",
);

pub(super) const RULE: Rule = Rule {
    code: "incomplete",
    doc: "The log is partial (it is damaged, ranks are missing, or processes were killed), or the kernel counted \
          much I/O that no wrapper saw. Both are medium. An interface that can't be seen into is low.",
    at_stake: "None can be measured.",
    on_darshan: Some("It fires for a module that ran out of memory. The kernel's counts are not known."),
    thresholds: &[LEAST_UNSEEN],
    explains: &[],
    check: RuleCheck::Job(|context| {
        [partial(context), unseen(context), blind(context)].into_iter().flatten().collect()
    }),
};

fn partial(context: &RuleContext) -> Option<Symptom> {
    let gaps: Vec<_> = context.job.gaps().iter().map(ToString::to_string).collect();
    let headline = format!("the log is partial: {}", gaps.first()?.split(';').next()?.trim_end_matches('.'));
    let advice = "Read all figures as lower bounds. If processes were killed, run `iotrace recover` on each of \
                  the job's hosts, and pass all its logs.";
    Some(Symptom::new(0.0, headline).evidence(sentences(gaps)).advice(advice).at_least(Severity::Medium))
}

fn unseen(context: &RuleContext) -> Option<Symptom> {
    let unseen = context.job.unseen().filter(|unseen| unseen.notable)?;
    let (read, written, all) =
        (unseen.bytes_read as f64, unseen.bytes_written as f64, unseen.kernel_bytes as f64);
    let evidence = format!(
        "The kernel counted {} in all. Of that, no wrapper saw {} read and {} written.",
        bytes(all),
        bytes(read),
        bytes(written),
    );
    let advice = "Run `iotrace doctor PROGRAM` to learn why. Raw system calls and code that is linked statically \
                  go past the library.";
    let is_little = read + written < context.limit(LEAST_UNSEEN) * context.job.processes().count() as f64;
    let symptom = Symptom::new(0.0, format!("{} of the I/O went unseen", percent((read + written) / all)));
    Some(symptom.evidence(evidence).advice(advice).at_least(if is_little {
        Severity::Low
    } else {
        Severity::Medium
    }))
}

fn blind(context: &RuleContext) -> Option<Symptom> {
    let spots = context.job.facts(topic::BLIND_SPOT);
    let headline = format!("some I/O can't be seen ({})", spots.first()?.subject);
    let evidence = sentences(spots.iter().map(|spot| spot.value.to_string()).collect());
    let advice = "Read the figures as lower bounds. `iotrace doctor PROGRAM` names the remedies.";
    Some(Symptom::new(0.0, headline).evidence(evidence).advice(advice).at_least(Severity::Low))
}

fn sentences(clauses: Vec<String>) -> String {
    let sentence = |mut clause: String| {
        clause.get_mut(..1).map(str::make_ascii_uppercase);
        format!("{}.", clause.trim_end_matches('.'))
    };
    clauses.into_iter().map(sentence).collect::<Vec<_>>().join(" ")
}

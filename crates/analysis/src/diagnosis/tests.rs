//! Ranking, absorbing and comparing ranks, on exact times. Real programs test each rule in `tests/`.

use iotrace_counters::{Counter, Definition, Layer, Rank, Record, size_bin};

use iotrace_logfmt::{Component, Striping};

use super::*;
use crate::fixtures::{SECOND, job, record};

const MIB: i64 = 1 << 20;

/// One rank's writes, one after the other.
fn writes(rank: u32, name: &str, (calls, size): (i64, i64), seconds: i64) -> Record {
    let counters = [
        (Counter::WRITES, calls),
        (Counter::SEQ_WRITES, calls - 1),
        (Counter::BYTES_WRITTEN, calls * size),
        (Counter::SIZE_WRITE.at(size_bin(size)), calls),
        (Counter::F_WRITE_TIME, seconds * SECOND),
    ];
    record(Layer::POSIX, Rank::One(rank), name, &counters)
}

/// With no word on how slow the storage is.
fn findings(ranks: u32, records: impl IntoIterator<Item = Record>) -> Vec<Finding> {
    let mut findings = diagnose(&job(ranks, records), &Thresholds::default()).findings;
    findings.retain(|finding| finding.code != rules::SLOW_STORAGE);
    findings
}

/// Severity, code, name and whole seconds of each finding.
fn lines(ranks: u32, records: impl IntoIterator<Item = Record>) -> Vec<String> {
    let line = |found: Finding| {
        let seconds = crate::seconds::of(found.nanos);
        format!("{} {} {} {seconds:.0}", found.severity, found.code, found.name.unwrap_or_default())
    };
    findings(ranks, records).into_iter().map(line).collect()
}

/// The headlines of a job whose ranks write that many MiB to one file in that many seconds.
fn of_ranks(loads: &[(i64, i64)]) -> Vec<String> {
    let records = (0..).zip(loads).map(|(rank, &(mib, seconds))| writes(rank, "/w/out", (mib, MIB), seconds));
    let line = |found: Finding| format!("{} {}", found.severity, found.headline);
    findings(loads.len() as u32, records).into_iter().map(line).collect()
}

#[test]
fn a_rule_explains_only_rules_that_come_after_it() {
    assert!(RULES.iter().any(|rule| !rule.explains.is_empty()));
    for (index, rule) in RULES.iter().enumerate() {
        for code in rule.explains {
            assert!(RULES[index + 1..].iter().any(|later| later.code == *code), "{} and {code}", rule.code);
        }
    }
}

#[test]
fn severity_follows_the_share_of_the_run_time() {
    let taking = |seconds| lines(1, [writes(0, "/w/log", (5000, 1), seconds)]);
    assert_eq!(taking(21), ["high small-writes log 21"]);
    assert_eq!(taking(6), ["medium small-writes log 6"]);
    assert_eq!(taking(4), ["low small-writes log 4"]);
    assert_eq!(taking(1), [""; 0]);
}

#[test]
fn ranks_that_work_side_by_side_do_not_add_up() {
    let records = (0..8).map(|rank| writes(rank, "/w/log", (5000, 1), 10));
    assert_eq!(lines(8, records), ["medium small-writes log 10"]);
}

#[test]
fn files_with_one_fix_make_one_finding() {
    let files = [("/w/a", 3), ("/w/b", 15), ("/w/c", 4)];
    let found = findings(1, files.map(|(name, seconds)| writes(0, name, (5000, 1), seconds)));
    let [only] = &found[..] else { panic!("{found:?}") };
    assert_eq!((only.severity, only.file.as_deref()), (Severity::High, Some("/w/b")));
    assert_eq!(only.others, ["c", "a"]);
}

#[test]
fn files_that_are_slight_alone_are_judged_together() {
    let records = ["/w/out/a", "/w/out/b", "/w/out/deep/c"].map(|name| writes(0, name, (400, 1), 10));
    let mut thresholds = Thresholds::default();
    thresholds.set("notable-time=1h").unwrap();
    let first = &diagnose(&job(1, records), &thresholds).findings[0];
    assert_eq!(
        (first.code, first.name.as_deref(), first.nanos / SECOND),
        ("small-writes", Some("out/*"), 29)
    );
}

#[test]
fn a_cause_absorbs_symptoms_only_on_its_own_file_and_of_its_own_order() {
    let synced = |name, sync_seconds| {
        let mut record = writes(0, name, (5000, 1), 30 + sync_seconds);
        record.set(Counter::FSYNCS, 5000);
        record.set(Counter::F_SYNC_TIME, sync_seconds * SECOND);
        record
    };
    let found = findings(1, [synced("/w/a", 10)]);
    assert_eq!((found.len(), found[0].code, found[0].explains[0].code), (1, "fsync-heavy", "small-writes"));
    assert_eq!(
        lines(1, [synced("/w/a", 10), writes(0, "/w/b", (5000, 1), 7)]),
        ["high fsync-heavy a 30", "medium small-writes b 7"]
    );
    assert_eq!(lines(1, [synced("/w/a", 1)]), ["high small-writes a 30", "low fsync-heavy a 1"]);
}

#[test]
fn imbalance_is_by_rank_or_by_host() {
    assert_eq!(of_ranks(&[(10, 1), (970, 50), (10, 1), (10, 1)]), ["high rank 1 moves 97% of the data"]);
    assert_eq!(of_ranks(&[(0, 0), (0, 0), (500, 50), (500, 50)]), ["high host node1 moves 100% of the data"]);
    assert_eq!(of_ranks(&[(900, 50), (0, 0)]), ["high rank 0 moves 100% of the data"]);
    assert_eq!(of_ranks(&[(90_000, 50), (0, 0)]), [""; 0]);
}

#[test]
fn a_straggler_is_a_rank_or_a_host() {
    let slow_rank = of_ranks(&[(100, 5), (100, 5), (100, 50), (100, 5)]);
    assert_eq!(slow_rank, ["high rank 2 takes 10 times as long as its peers"]);
    let slow_host = of_ranks(&[(100, 5), (100, 5), (100, 50), (100, 45)]);
    assert_eq!(slow_host, ["high host node1 takes 10 times as long as its peers"]);
}

#[test]
fn one_aggregator_on_each_host_is_neither() {
    assert_eq!(of_ranks(&[(500, 50), (0, 0), (500, 45), (0, 0)]), [""; 0]);
}

#[test]
fn file_per_process_matters_only_on_many_ranks() {
    let own_file = |rank| {
        let mut record = writes(rank, &format!("/w/part{rank}"), (10, MIB), 1);
        record.set(Counter::F_META_TIME, 30 * SECOND);
        record
    };
    assert_eq!(lines(8, (0..8).map(own_file)), [""; 0]);
    assert_eq!(lines(512, (0..512).map(own_file)), ["high file-per-process part* 30"]);
}

/// Each of 64 ranks spends 60 s in a collective write, and `aggregators` of them write 64 GiB in 40 s.
fn collective(aggregators: u32, stripes: Option<i64>) -> Diagnosis {
    let layer = |layer, rank, ranks: u32, seconds| {
        let mut record = writes(rank, "/w/a b/out", (65_536 / i64::from(ranks), MIB), seconds);
        record.layer = layer;
        let (collective, nested) = if layer == Layer::POSIX { (0, seconds * SECOND) } else { (1, 0) };
        record.set(Counter::COLL_BYTES_WRITTEN, collective * record.bytes());
        record.set(Counter::COLL_WRITES, collective * record.get(Counter::WRITES));
        record.set(Counter::F_NESTED_TIME, nested);
        record
    };
    let posix = (0..aggregators).map(|rank| layer(Layer::POSIX, rank, aggregators, 40));
    let mut log = job(64, (0..64).map(|rank| layer(Layer::MPI_IO, rank, 64, 60)).chain(posix)).into_log();
    let component = |stripes| Component {
        stripe_size: MIB,
        pattern: 0,
        flags: 0,
        start: 0,
        end: -1,
        mirror: 0,
        pool: "".into(),
        targets: (0..stripes).collect(),
    };
    let layout = |stripes| Striping {
        id: 0,
        rank: 0,
        name: "/w/a b/out".into(),
        components: vec![component(stripes)],
    };
    log.runs[0].striping.extend(stripes.map(layout));
    diagnose(&Job::group([log], &Default::default())[0], &Thresholds::default())
}

#[test]
fn one_stripe_is_the_cause_of_one_aggregator() {
    let [first] = &collective(1, Some(1)).findings[..] else { panic!("{:#?}", collective(1, Some(1))) };
    assert_eq!(
        (first.code, first.explains[0].code, first.nanos / SECOND),
        ("striping", "few-aggregators", 58)
    );
    assert!(first.advice.ends_with("lfs setstripe -c 32 '/w/a b'"), "{first:?}");
    for layout in [None, Some(32)] {
        assert!(collective(1, layout).findings[0].advice.contains("cb_nodes=32,"));
    }
    assert!(collective(32, Some(32)).findings.is_empty());
}

#[test]
fn the_verdict_follows_the_busiest_rank_through_the_storage() {
    let verdict = collective(32, None).verdict;
    let parts = Vec::from_iter(verdict.parts.iter().map(|part| (part.name(), part.nanos / SECOND)));
    assert_eq!(parts, [("writes".into(), 40), ("work inside MPI-IO".into(), 20), ("other work".into(), 40)]);
    assert!(
        verdict.headline.starts_with("40% of the run went on writes, at 1.60 GiB/s in calls of 1.00 MiB"),
        "{verdict:?}"
    );
}

#[test]
fn absurd_counters_give_no_panic_and_no_more_than_the_run_time() {
    for value in [i64::MAX, i64::MIN + 1, -1, 1] {
        let counters = Definition::ALL.iter().flat_map(|definition| definition.members.iter());
        let counters: Vec<_> = counters.map(|counter| (counter, value)).collect();
        let in_all_layers = |rank| Layer::BUILT_IN.map(|layer| record(layer, rank, "/w/a", &counters));
        let job = job(2, [Rank::All, Rank::One(0), Rank::One(1)].into_iter().flat_map(in_all_layers));
        let Diagnosis { findings: found, verdict, .. } = diagnose(&job, &Thresholds::default());
        assert_eq!(verdict.parts.iter().map(|part| part.nanos).sum::<i64>(), job.wall_nanos());
        assert!(value != i64::MAX || !found.is_empty());
        assert!(found.iter().all(|finding| (0.0..=1.0).contains(&finding.share)), "{found:?}");
    }
}

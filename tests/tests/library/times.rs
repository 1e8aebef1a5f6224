//! Times agree with the program's own clock, and totals are kept for each thread.

use iotrace_counters::{Counter, Layer, latency_bin};
use iotrace_tests::Traced;

#[test]
fn a_blocked_read_is_timed_alike_by_both_clocks() {
    for kernel_clock in ["0", "1"] {
        let job = Traced::program("library/timed.c").env("IOTRACE_KERNEL_CLOCK", kernel_clock).run();
        let around: i64 = job.outcome.stdout.trim().parse().unwrap();
        let fifo = job.file("fifo");
        let read = fifo.in_layer(Layer::POSIX).find(|record| record.get(Counter::READS) == 1).unwrap();
        let within = read.get(Counter::F_READ_TIME);
        // The program's clock runs around ours, so only a wrong rate could put us above it or far below.
        assert!((around / 2..=around + around / 100).contains(&within), "{within} ns within {around} ns");
        assert_eq!(read.get(Counter::LATENCY_READ.at(latency_bin(within))), 1);
    }
}

#[test]
fn each_thread_has_totals_of_its_own() {
    let log = Traced::program("library/timed.c").run().logs();
    let threads = log.runs[0].processes[0].threads.iter();
    let posix = threads.flat_map(|thread| &thread.totals).filter(|totals| totals.layer == Layer::POSIX);
    assert_eq!(posix.map(|totals| totals.bytes_written).collect::<Vec<_>>(), [0, 100, 200, 300]);
}

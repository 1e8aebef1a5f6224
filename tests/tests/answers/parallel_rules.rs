//! The rules about MPI and HDF5: for each, a program that triggers it and a near miss.

use iotrace_tests::Stack;

use crate::findings::{Findings, datasets, parallel};

fn found(pattern: &str, number: i64) -> Findings {
    Findings::of(parallel(&Stack::open_mpi(), 4, pattern, number))
}

#[test]
fn collective_dropped_comes_first_and_absorbs_its_symptoms() {
    for stack in &Stack::all_where(Stack::has_hdf5) {
        let converted = Findings::of(datasets(stack, 4, "checkpoint_with_bits", 32));
        let phrases = ["because of a datatype conversion", "4 of 4 transfers (8.00 MiB)"];
        converted.starts_with("collective-dropped", "/fields.h5:/grid", &phrases);
        assert_eq!(converted.codes(), ["collective-dropped"]);
        assert!(converted.explained().contains(&"independent-io"), "{converted:#?}");

        Findings::of(datasets(stack, 4, "checkpoint_with_bits", 64)).lack("collective-dropped").are_all_low();
    }
}

#[test]
fn chunk_mismatch() {
    let found = |pattern, number| Findings::of(datasets(&Stack::open_mpi(), 1, pattern, number));
    let across = found("rows_into_chunks_of_height", 64);
    across.starts_with("chunk-mismatch", "/fields.h5:/grid", &["64 times", "64×256", "mostly as 1×8192"]);
    // These are crossed too, but the chunk cache holds a whole row of them.
    found("rows_into_chunks_of_height", 8).lack("chunk-mismatch");

    found("all_into_chunks_of_width", 8).starts_with("chunk-mismatch", ":/grid", &["8,192 chunks of 512 B"]);
    found("all_into_chunks_of_width", 1024).lack("chunk-mismatch");
}

#[test]
fn independent_io() {
    let small = found("interleave_independently", 1024);
    small.starts_with("independent-io", "/shared.dat", &["4 ranks", "8,192 independent calls"]);
    assert!(small.explained().contains(&"small-writes"), "{small:#?}");
    found("interleave_independently", 1 << 20).lack("independent-io");
}

#[test]
fn small_pieces_written_collectively_are_healthy_although_few_ranks_reach_the_file() {
    for stack in Stack::all() {
        let collective = Findings::of(parallel(&stack, 4, "interleave_collectively", 1024));
        collective.lack("independent-io").lack("imbalance").lack("small-writes").are_all_low();
    }
}

#[test]
fn amplification() {
    let found = |stride| Findings::of(parallel(&Stack::mpich(), 1, "read_one_in", stride));
    found(4096).starts_with("amplification", "/shared.dat", &["16 times", "asked for 1.00 MiB in 1 call"]);
    found(512).lack("amplification");
}

#[test]
fn imbalance() {
    found("rank_1_writes", 47).starts_with("imbalance", "/shared.dat", &["rank 1 moves 94%", "47.0 MiB"]);
    found("rank_1_writes", 2).lack("imbalance");
}

#[test]
fn straggler() {
    let found = |first| Findings::with_stalls(parallel(&Stack::open_mpi(), 4, "slow_from_rank", first));
    found(3).starts_with("straggler", "/server*", &["rank 3 takes"]);
    found(0).lack("straggler");
}

#[test]
fn file_per_process() {
    let own_files = found("one_file_for_every", 1);
    own_files.starts_with("file-per-process", "/part*.dat", &["4 ranks wrote 4 files of 4.00 MiB"]);
    own_files.are_all_low();
    found("one_file_for_every", 2).lack("file-per-process").lack("imbalance");
}

#[test]
fn all_ranks_read_same() {
    let same = found("read_parts_apart_by", 0);
    same.starts_with("all-ranks-read-same", "/in.dat", &["4 ranks each read the same 8.00 MiB"]);
    same.lack("rereads");
    found("read_parts_apart_by", 8).lack("all-ranks-read-same");
}

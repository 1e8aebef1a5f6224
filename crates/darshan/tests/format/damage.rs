//! A reader never panics, never misreads in silence, and refuses what would take too much memory.

use iotrace_darshan::{ReadError, from_bytes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::build::{Builder, ID, POSIX, RAW, float, posix_record, records, rewritten};

/// The header has no checksum.
const HEADER_LEN: usize = 1328;

fn sample(builder: Builder) -> Builder {
    let trace = [&[ID, 1][..], &[0; 9], &[1, 0], &[0, 8, float(1.0), float(2.0)]].concat();
    let heatmap = vec![16592106915301738621_u64 as i64, 1, float(0.1), 2, 0, 0, 5, 0, 0, 7];
    builder
        .with(POSIX, 4, &[posix_record(0, 100), posix_record(-1, 200), posix_record(2, 300)])
        .with(8, 1, &[vec![ID, -1, 9, 1, 0, 1 << 20, 2, 4, 5]])
        .with(10, 1, &[trace])
        .with(15, 1, &[heatmap])
}

#[test]
fn a_log_cut_anywhere_says_so() {
    let file = sample(Builder::default()).bytes();
    for len in 0..file.len() {
        assert!(from_bytes(&file[..len]).map_or(true, |log| !log.damage.is_empty()), "cut at {len}");
    }
}

#[test]
fn a_changed_byte_costs_records_but_never_changes_a_value() {
    let builder = sample(Builder::default());
    let (file, whole) = (builder.bytes(), records(&builder.run()));
    let mut salvaged = 0;
    for at in HEADER_LEN..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 0x10;
        let Ok(log) = from_bytes(&changed) else { continue };
        let found = records(&log.runs[0]);
        assert!(found == whole || !log.damage.is_empty(), "at {at}");
        assert!(
            found.iter().zip(&whole).all(|(found, true_one)| found.values() == true_one.values()),
            "at {at}"
        );
        salvaged += usize::from(found.len() == 2);
    }
    assert!(salvaged > 0);
}

#[test]
fn a_decompression_bomb_is_refused() {
    let mut builder = Builder::default();
    // A heatmap that claims as many bins as there are zeros.
    let head = builder.stream(&builder.words(&[ID, 0, float(0.1), 1 << 40, 0, 0]));
    builder.modules.push((15, 1, [head, builder.stream(&[0; 1 << 20]).repeat(4000)].concat()));
    assert!(matches!(from_bytes(&builder.bytes()), Err(ReadError::Inflates)));
}

#[test]
fn a_claim_of_very_many_ranks_takes_bounded_memory() {
    let run = Builder { ranks: i32::MAX.into(), ..Builder::default() }.run();
    assert_eq!(run.processes.len(), 1 << 18);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn whatever_reads_can_be_written_and_read_again(
        changes in prop::collection::vec(
            (any::<prop::sample::Index>(), prop_oneof![-2..5_i64, Just(i64::MIN), Just(i64::MAX), any::<i64>()]),
            0..30,
        ),
    ) {
        let mut file = sample(Builder { compression: RAW, ..Builder::default() }).bytes();
        // Counted from the end, where the modules are, words are aligned.
        let words = file.as_rchunks_mut::<8>().1;
        for (index, value) in changes {
            *index.get_mut(&mut words[160..]) = value.to_le_bytes();
        }
        if let Ok(log) = from_bytes(&file) {
            let again = rewritten(&log.runs[0]);
            prop_assert_eq!(&again.damage, &[]);
            prop_assert_eq!(again.runs[0].striping.len(), log.runs[0].striping.len());
        }
    }
}

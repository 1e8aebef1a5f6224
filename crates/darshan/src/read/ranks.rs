//! An entry for each rank, with totals.
//!
//! Of a shared record Darshan keeps the sum, the slowest rank and the fastest. Those two get their own time and
//! bytes, and the other ranks equal shares of the rest, so the totals of all ranks add up to the records'.

use std::collections::{BTreeMap, HashMap};

use iotrace_counters::{Counter, Rank, Record, Totals};
use iotrace_logfmt::{Ending, Process, Thread};

use crate::error::Fault;
use crate::job::Job;
use crate::region::Budget;

/// A log of a few bytes can claim any number of ranks. Past this, only ranks that it names get an entry.
const MAX_UNNAMED_RANKS: u32 = 1 << 18;

/// The rank, its bytes and its time.
const EXTREMES: [[Counter; 3]; 2] = [
    [Counter::SLOWEST_RANK, Counter::SLOWEST_RANK_BYTES, Counter::F_SLOWEST_RANK_TIME],
    [Counter::FASTEST_RANK, Counter::FASTEST_RANK_BYTES, Counter::F_FASTEST_RANK_TIME],
];

pub(super) struct Ranks<'a> {
    job: &'a Job,
    budget: &'a Budget,
    processes: BTreeMap<u32, Process>,
    /// What every rank gets of the shared records.
    shares: Vec<Totals>,
    thread_numbers: HashMap<(u32, i64), u32>,
    last_call: i64,
}

impl<'a> Ranks<'a> {
    pub(super) fn new(job: &'a Job, budget: &'a Budget) -> Self {
        Self {
            job,
            budget,
            processes: BTreeMap::new(),
            shares: Vec::new(),
            thread_numbers: HashMap::new(),
            last_call: job.start,
        }
    }

    pub(super) fn process(&mut self, rank: u32) -> Result<&mut Process, Fault> {
        if rank >= MAX_UNNAMED_RANKS && !self.processes.contains_key(&rank) {
            self.budget.spend(2 * size_of::<Process>())?;
        }
        Ok(self.processes.entry(rank).or_default())
    }

    pub(super) fn number_of_thread(&mut self, rank: u32, pthread: i64) -> Result<u32, Fault> {
        if pthread == 0 {
            return Ok(0);
        }
        if let Some(&number) = self.thread_numbers.get(&(rank, pthread)) {
            return Ok(number);
        }
        // Each thread's events take a section of their own.
        self.budget.spend(4 * size_of::<Thread>())?;
        let threads = &mut self.process(rank)?.threads;
        let number = threads.len() as u32;
        threads.push(Thread { number, threads: 1, ..Thread::default() });
        self.thread_numbers.insert((rank, pthread), number);
        Ok(number)
    }

    pub(super) fn saw_call_at(&mut self, time: i64) {
        self.last_call = self.last_call.max(time);
    }

    pub(super) fn add(&mut self, record: &Record) -> Result<(), Fault> {
        // Darshan does not count closes or most other such calls, so this is the least that there were.
        let meta_calls = record.sum([Counter::OPENS, Counter::CREATES, Counter::SEEKS, Counter::STATS]);
        let totals = Totals { meta_calls, ..Totals::of(record) };
        match record.rank {
            Rank::One(rank) => self.give(rank, totals),
            Rank::All => self.share_out(record, totals),
        }
    }

    fn give(&mut self, rank: u32, totals: Totals) -> Result<(), Fault> {
        totals.add_to(&mut self.process(rank)?.totals);
        Ok(())
    }

    fn share_out(&mut self, record: &Record, whole: Totals) -> Result<(), Fault> {
        let known = self.extremes(record, whole);
        let others = i64::from(self.job.ranks) - known.len() as i64;
        let rest = known.iter().fold(whole, |rest, &(_, own)| minus(rest, own));
        let share = scaled(rest, (1, others), (1, others));
        share.add_to(&mut self.shares);
        for &(rank, own) in &known {
            self.give(rank, minus(own, share))?;
        }
        let remainder = minus(rest, scaled(share, (others, 1), (others, 1)));
        self.give(known.first().map_or(0, |slowest| slowest.0), remainder)
    }

    /// The slowest and the fastest rank with their parts of `whole`, as far as the record states them credibly.
    fn extremes(&self, record: &Record, whole: Totals) -> Vec<(u32, Totals)> {
        let mut known: Vec<(u32, Totals)> = Vec::new();
        let (mut bytes_left, mut time_left) = (record.bytes(), record.io_time());
        for [rank, bytes, time] in EXTREMES.map(|counters| counters.map(|counter| record.get(counter))) {
            let is_new = |rank: &u32| *rank < self.job.ranks && known.iter().all(|other| other.0 != *rank);
            let Some(rank) = u32::try_from(rank).ok().filter(is_new) else { continue };
            if (0..=bytes_left).contains(&bytes) && time > 0 {
                // Rounding can leave the sum a nanosecond short of its parts.
                let time = time.min(time_left.max(0));
                (bytes_left, time_left) = (bytes_left - bytes, time_left - time);
                let work =
                    if record.bytes() > 0 { (bytes, record.bytes()) } else { (1, self.job.ranks.into()) };
                known.push((rank, scaled(whole, work, (time, record.io_time()))));
            }
        }
        known
    }

    pub(super) fn into_processes(mut self) -> Vec<Process> {
        // The file that one rank of a killed job leaves says nothing of the others.
        let unnamed = match self.job.end {
            Some(_) => self.job.ranks.min(MAX_UNNAMED_RANKS),
            None => self.processes.is_empty().into(),
        };
        let later = self.processes.split_off(&unnamed);
        let first = (0..unnamed).map(|rank| (rank, self.processes.remove(&rank).unwrap_or_default()));
        let (start, end) = (self.job.start, self.job.end.unwrap_or(self.last_call));
        let ending = self.job.end.map_or(Ending::Died, |_| Ending::Finalized);
        let complete = |(rank, mut process): (u32, Process)| {
            process.totals.reserve_exact(self.shares.len());
            self.shares.iter().for_each(|share| share.add_to(&mut process.totals));
            Process { id: rank.into(), rank, start, end, ending, ..process }
        };
        first.chain(later).map(complete).collect()
    }
}

/// Multiplies calls and bytes by one fraction and times by another. A fraction over 0 is 0.
fn scaled(totals: Totals, work: (i64, i64), time: (i64, i64)) -> Totals {
    let by = |(above, below): (i64, i64), value: i64| {
        (i128::from(value) * i128::from(above)).checked_div(below.into()).unwrap_or(0) as i64
    };
    Totals {
        layer: totals.layer,
        reads: by(work, totals.reads),
        writes: by(work, totals.writes),
        bytes_read: by(work, totals.bytes_read),
        bytes_written: by(work, totals.bytes_written),
        meta_calls: by(work, totals.meta_calls),
        read_nanos: by(time, totals.read_nanos),
        write_nanos: by(time, totals.write_nanos),
        sync_nanos: by(time, totals.sync_nanos),
        meta_nanos: by(time, totals.meta_nanos),
        nested_nanos: by(time, totals.nested_nanos),
    }
}

fn minus(whole: Totals, part: Totals) -> Totals {
    let mut difference = vec![whole];
    scaled(part, (-1, 1), (-1, 1)).add_to(&mut difference);
    difference[0]
}

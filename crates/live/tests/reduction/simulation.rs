//! Runs the real reduction on any number of ranks in one thread, and measures each rank.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::future::poll_fn;
use std::io::{self, Write};
use std::task::{Context, Poll, Waker};

use iotrace_counters::{Counter, Layer, Rank, Record};
use iotrace_live::reduce::{Lost, MAX_MESSAGE_LEN, Transport, announce, combine, gather};
use iotrace_logfmt::{Fact, Process, Run, RunInfo, Schema, topic};

/// A job whose rank `r` writes `r + 1` bytes to each of its files, in `r + 1` microseconds.
pub(crate) struct Job {
    pub(crate) ranks: u32,
    pub(crate) shared_files: u32,
    pub(crate) own_files: fn(rank: u32) -> u32,
    /// This rank falls silent after that many messages.
    pub(crate) silent: Option<(u32, u32)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    /// What the rank was told: whether the log is in place.
    pub(crate) logged: Result<bool, Lost>,
    /// The longest chain of messages, each waiting for the one before, until this rank's part was combined.
    pub(crate) steps: u32,
    /// The messages that it received after that. On rank 0 they hold the rest of the log.
    pub(crate) log_messages: u32,
    pub(crate) peak_heap: i64,
}

impl Job {
    /// Rank 0 writes the log to `out`.
    pub(crate) fn run(&self, out: &mut dyn Write) -> Vec<Outcome> {
        let network = Network::new(self.ranks);
        let mut out = Some(out);
        let mut tasks: Vec<_> = (0..self.ranks)
            .map(|rank| {
                let budget = self.silent.filter(|&(silent, _)| silent == rank).map_or(u32::MAX, |(_, n)| n);
                let link = Link { network: &network, rank, budget: budget.into() };
                Box::pin(self.finalize(link, out.take()))
            })
            .collect();
        let unfinished = Outcome { logged: Err(Lost(u32::MAX)), steps: 0, log_messages: 0, peak_heap: 0 };
        let (mut outcomes, mut heaps) = (vec![unfinished; tasks.len()], vec![0; tasks.len()]);
        let mut running = vec![true; tasks.len()];
        while let Some(rank) = network.next_to_run(&running) {
            let (outcome, mut poll) = (&mut outcomes[rank], Poll::Pending);
            let heap = allocation_counter::measure(|| {
                poll = tasks[rank].as_mut().poll(&mut Context::from_waker(Waker::noop()));
            });
            outcome.peak_heap = outcome.peak_heap.max(heaps[rank] + heap.bytes_max as i64);
            heaps[rank] += heap.bytes_current;
            if let Poll::Ready(logged) = poll {
                let port = &network.ports[rank];
                (outcome.steps, outcome.log_messages) = (port.steps.get(), port.log_messages.get());
                outcome.logged = logged;
                running[rank] = false;
            }
        }
        outcomes
    }

    async fn finalize(&self, link: Link<'_>, out: Option<&mut dyn Write>) -> Result<bool, Lost> {
        let rank = link.rank;
        // The ids differ, as they do under an unknown launcher.
        let info = RunInfo { id: rank.into(), mpi: true, ranks: self.ranks, ..RunInfo::default() };
        let mut run = Run::new(info, Schema::current([Layer::POSIX]));
        run.processes.push(Process { id: rank.into(), rank, ..Process::default() });
        run.facts.insert(Fact::new(topic::VERSION, "MPI", "simulated"));
        run.facts.extend((rank == 1).then(|| Fact::new(topic::HINT, "/job/own-1-0", "key=value")));
        self.records(rank).for_each(|record| run.push_record(&record));

        let part = combine(&link, run).await?;
        link.port(rank).combined.set(true);
        let written = match out {
            Some(mut out) => gather(&link, part, &mut out).await?,
            None => gather(&link, part, &mut io::sink()).await?,
        };
        announce(&link, written.is_ok()).await
    }

    fn records(&self, rank: u32) -> impl Iterator<Item = Record> {
        let shared = (0..self.shared_files).map(|file| format!("/job/shared-{file}"));
        let own = (0..(self.own_files)(rank)).map(move |file| format!("/job/own-{rank}-{file}"));
        shared.chain(own).map(move |name| {
            let mut record = Record::new(Layer::POSIX, Rank::One(rank), name);
            record.set(Counter::WRITES, 1);
            record.set(Counter::BYTES_WRITTEN, i64::from(rank) + 1);
            record.set(Counter::F_WRITE_TIME, (i64::from(rank) + 1) * 1000);
            // A value that does not compress, as real times don't.
            record.set(Counter::F_WRITE_END_TIMESTAMP, (record.id >> 1) as i64);
            record
        })
    }
}

#[derive(Default)]
struct Port {
    /// A message that waits here until the rank named has copied it.
    offer: RefCell<Option<(u32, Vec<u8>)>>,
    taken: Cell<bool>,
    combined: Cell<bool>,
    steps: Cell<u32>,
    log_messages: Cell<u32>,
    queued: Cell<bool>,
}

struct Network {
    ports: Vec<Port>,
    ready: RefCell<VecDeque<u32>>,
    /// No rank can go on, so every wait has run into its limit.
    timed_out: Cell<bool>,
}

impl Network {
    fn new(ranks: u32) -> Self {
        let ports = (0..ranks).map(|_| Port { queued: true.into(), ..Port::default() }).collect();
        Self { ports, ready: RefCell::new((0..ranks).collect()), timed_out: false.into() }
    }

    fn wake(&self, rank: u32) {
        if !self.ports[rank as usize].queued.replace(true) {
            self.ready.borrow_mut().push_back(rank);
        }
    }

    fn next_to_run(&self, running: &[bool]) -> Option<usize> {
        while let Some(rank) = self.ready.borrow_mut().pop_front() {
            self.ports[rank as usize].queued.set(false);
            if running[rank as usize] {
                return Some(rank as usize);
            }
        }
        self.timed_out.set(true);
        running.iter().position(|&running| running)
    }
}

struct Link<'a> {
    network: &'a Network,
    rank: u32,
    budget: Cell<u32>,
}

impl Link<'_> {
    async fn wait<T>(&self, peer: u32, mut done: impl FnMut() -> Option<T>) -> Result<T, Lost> {
        self.budget.set(self.budget.get().checked_sub(1).ok_or(Lost(peer))?);
        poll_fn(|_| match self.network.timed_out.get() {
            true => Poll::Ready(Err(Lost(peer))),
            false => done().map_or(Poll::Pending, |value| Poll::Ready(Ok(value))),
        })
        .await
    }

    fn port(&self, rank: u32) -> &Port {
        &self.network.ports[rank as usize]
    }
}

impl Transport for Link<'_> {
    fn rank(&self) -> u32 {
        self.rank
    }

    fn size(&self) -> u32 {
        self.network.ports.len() as u32
    }

    async fn send(&self, to: u32, message: Vec<u8>) -> Result<(), Lost> {
        assert!(message.len() <= MAX_MESSAGE_LEN);
        let (port, mut offer) = (self.port(self.rank), Some((to, message)));
        let sent = self.wait(to, || {
            if offer.is_some() {
                port.offer.replace(offer.take());
                self.network.wake(to);
            }
            port.taken.take().then_some(())
        });
        let sent = sent.await;
        // Each rank frees what it allocated, so that heaps can be told apart.
        port.offer.take();
        sent
    }

    async fn receive(&self, from: u32) -> Result<Vec<u8>, Lost> {
        let (theirs, ours) = (self.port(from), self.port(self.rank));
        let copy = || match &*theirs.offer.borrow() {
            Some((to, message)) if *to == self.rank && !theirs.taken.get() => Some(message.clone()),
            _ => None,
        };
        let message = self.wait(from, copy).await?;
        theirs.taken.set(true);
        self.network.wake(from);
        if ours.combined.get() {
            ours.log_messages.update(|count| count + 1);
        } else {
            let steps = ours.steps.get().max(theirs.steps.get()) + 1;
            ours.steps.set(steps);
            theirs.steps.set(steps);
        }
        Ok(message)
    }
}

//! The per-call trace in the JSON Trace Event format, which Perfetto opens: a process for each rank, a row for
//! each thread, and calls of lower layers inside those that made them.

mod rows;

use std::collections::HashMap;
use std::fmt;
use std::io::{self, Write};

use iotrace_analysis::{Job, units};
use iotrace_counters::trace::Event;
use iotrace_logfmt::{Process, Run, Traced};
use serde_json::json;

use self::rows::RowAssigner;

pub fn perfetto(job: &Job, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(b"{\"displayTimeUnit\":\"ns\",\"traceEvents\":[")?;
    let mut timeline = Timeline { out, separator: "\n", start: job.start(), last_id: 0 };
    for run in job.traced_runs() {
        let names =
            job.event_names(run).into_iter().map(|(id, name)| (id, json!(name).to_string())).collect();
        let processes: HashMap<_, _> = run.processes.iter().map(|process| (process.rank, process)).collect();
        let mut calls: Vec<_> = job.events_of(run).collect();
        calls.sort_unstable_by_key(|call| (call.rank, call.thread, rows::order(&call.event)));
        for calls in calls.chunk_by(|a, b| a.rank == b.rank) {
            let rank = calls[0].rank;
            let pid = timeline.process(&title(run, rank, processes.get(&rank).copied()))?;
            for calls in calls.chunk_by(|a, b| a.thread == b.thread) {
                timeline.thread(pid, calls, &names)?;
            }
            timeline.regions(pid, run.processes.iter().filter(|process| process.rank == rank))?;
        }
    }
    out.write_all(b"\n]}\n")
}

fn title(run: &Run, rank: u32, process: Option<&Process>) -> String {
    let program = units::program(&run.info.command).unwrap_or_default();
    let who = match process {
        Some(process) if !run.info.mpi && process.pid != 0 => format!("pid {}", process.pid),
        _ => format!("rank {rank}"),
    };
    match process.filter(|process| !process.host.is_empty()) {
        Some(process) => format!("{program} {who} on {}", process.host),
        None => format!("{program} {who}"),
    }
}

struct Timeline<'a> {
    out: &'a mut dyn Write,
    separator: &'static str,
    start: i64,
    /// Real pids repeat from host to host, so processes and rows are numbered as they come.
    last_id: u64,
}

impl Timeline<'_> {
    fn entry(&mut self, entry: impl fmt::Display) -> io::Result<()> {
        write!(self.out, "{}{entry}", std::mem::replace(&mut self.separator, ",\n"))
    }

    fn process(&mut self, name: &str) -> io::Result<u64> {
        self.last_id += 1;
        self.entry(json!({"ph": "M", "name": "process_name", "pid": self.last_id, "args": {"name": name}}))?;
        Ok(self.last_id)
    }

    fn row(&mut self, pid: u64, name: &str) -> io::Result<u64> {
        self.last_id += 1;
        let tid = self.last_id;
        self.entry(
            json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}),
        )?;
        Ok(tid)
    }

    fn thread(&mut self, pid: u64, calls: &[Traced], names: &HashMap<u64, String>) -> io::Result<()> {
        let (mut assigner, mut tids) = (RowAssigner::default(), Vec::new());
        for Traced { thread, event, .. } in calls {
            let row = assigner.assign(event);
            if row == tids.len() {
                let suffix = if row == 0 { "" } else { " (overlapping)" };
                tids.push(self.row(pid, &format!("thread {thread}{suffix}"))?);
            }
            self.call((pid, tids[row]), event, names.get(&event.record).map_or("null", String::as_str))?;
        }
        Ok(())
    }

    /// In rows of their own, since a region may begin or end while a request is pending.
    fn regions<'p>(&mut self, pid: u64, processes: impl Iterator<Item = &'p Process>) -> io::Result<()> {
        let regions = processes.flat_map(|process| &process.regions);
        let mut visits =
            Vec::from_iter(regions.flat_map(|region| region.visits.iter().map(move |visit| (visit, region))));
        visits.sort_by_key(|(visit, region)| (visit.thread, visit.start, region.path.len()));
        for visits in visits.chunk_by(|one, other| one.0.thread == other.0.thread) {
            let tid = self.row(pid, &format!("thread {} regions", visits[0].0.thread))?;
            for (visit, region) in visits {
                let (start, duration) = (
                    Micros(visit.start.saturating_sub(self.start)),
                    Micros(visit.end.saturating_sub(visit.start)),
                );
                let name = json!(region.path.last());
                self.entry(format_args!(
                    r#"{{"ph":"X","name":{name},"cat":"region","pid":{pid},"tid":{tid},"ts":{start},"dur":{duration}}}"#
                ))?;
            }
        }
        Ok(())
    }

    fn call(&mut self, (pid, tid): (u64, u64), event: &Event, quoted_name: &str) -> io::Result<()> {
        let layer = if event.layer.is_lowest() { event.layer.module() } else { event.layer.library() };
        let operation = event.direction.pick("read", "write");
        let start = Micros(event.start.saturating_sub(self.start));
        let duration = Micros(event.end.saturating_sub(event.start));
        let offset = event.offset.map(|offset| format!(r#","offset":{offset}"#)).unwrap_or_default();
        self.entry(format_args!(
            r#"{{"ph":"X","name":"{layer} {operation}","cat":"{layer}","pid":{pid},"tid":{tid},"ts":{start},"#
        ))?;
        write!(
            self.out,
            r#""dur":{duration},"args":{{"file":{quoted_name}{offset},"length":{}}}}}"#,
            event.length
        )
    }
}

/// Nanoseconds, printed as the format's microseconds without rounding. Perfetto drops what is negative.
struct Micros(i64);

impl fmt::Display for Micros {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.max(0);
        write!(out, "{}.{:03}", nanos / 1000, nanos % 1000)
    }
}

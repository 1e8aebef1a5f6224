//! The lines of `--total`, `--file` and `--perf`.

use std::io::{self, Write};

use iotrace_analysis::Job;
use iotrace_analysis::overview::{Module, Performance};
use iotrace_counters::Layer;

use super::value::Value;
use super::{Parts, header};

pub(super) fn write(job: &Job, module: &Module, parts: Parts, out: &mut dyn Write) -> io::Result<()> {
    // As for records, a log of Darshan's gets darshan-parser's lines and no others.
    if job.main_run().is_from_darshan()
        && !matches!(module.total.layer, Layer::POSIX | Layer::MPI_IO | Layer::STDIO)
    {
        return Ok(());
    }
    header::write_module(module.total.layer.module(), out)?;
    if parts.total {
        totals(job, module).try_for_each(|(name, value)| writeln!(out, "total_{name}: {value}"))?;
    }
    if parts.file {
        writeln!(out, "\n# <file_type> <file_count> <total_bytes> <max_byte_offset>")?;
        for (name, class) in &module.files {
            writeln!(out, "# {name}: {} {} {}", class.file_count, class.total_bytes, class.max_byte_offset)?;
        }
    }
    if parts.perf {
        write_performance(&module.performance, out)?;
    }
    Ok(())
}

/// Timestamps count from the start of the job.
pub(super) fn totals(job: &Job, module: &Module) -> impl Iterator<Item = (&'static str, Value)> {
    let (total, start, theirs) = (&module.total, job.start(), job.main_run().is_from_darshan());
    total.layer.columns().iter().filter_map(move |column| {
        let measured = job.measures(total.layer, column.counter);
        let value =
            Value::new(column.definition.unit, total.measured(column.counter).filter(|_| measured), start);
        (column.in_darshan || (measured && !theirs)).then_some((column.name.as_str(), value))
    })
}

fn write_performance(figures: &Performance, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n# performance")?;
    writeln!(out, "# total_bytes: {}", figures.total_bytes)?;
    writeln!(out, "# unique files: slowest_rank_io_time: {:.6}", figures.slowest_rank_io_time)?;
    writeln!(out, "# unique files: slowest_rank_meta_only_time: {:.6}", figures.slowest_rank_meta_only_time)?;
    writeln!(out, "# unique files: slowest_rank_rw_only_time: {:.6}", figures.slowest_rank_rw_only_time)?;
    writeln!(out, "# unique files: slowest_rank: {}", figures.slowest_rank)?;
    writeln!(out, "# shared files: time_by_slowest: {:.6}", figures.time_by_slowest)?;
    writeln!(out, "# agg_time_by_slowest: {:.6} # seconds", figures.agg_time_by_slowest)?;
    writeln!(out, "# agg_perf_by_slowest: {:.6} # MiB/s", figures.agg_perf_by_slowest)
}

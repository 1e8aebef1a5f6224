//! A node's counters in Prometheus's text format.

use std::io::{self, Write};

use iotrace_analysis::node_counters::{NodeCounter, NodeSeries, OTHER};
use iotrace_analysis::seconds;
use iotrace_counters::Text;

const METRICS: [(NodeCounter, &str, &str); 6] = [
    (NodeCounter::BytesRead, "read_bytes", "Bytes that traced jobs read."),
    (NodeCounter::BytesWritten, "written_bytes", "Bytes that traced jobs wrote."),
    (NodeCounter::Reads, "reads", "Calls that read."),
    (NodeCounter::Writes, "writes", "Calls that wrote."),
    (NodeCounter::MetadataCalls, "metadata_calls", "Opens, stats and other calls that moved no data."),
    (NodeCounter::IoNanos, "io_seconds", "Time in I/O calls, added up over threads."),
];

/// The job's label is `job_id`, since Prometheus keeps `job` for the target that it scrapes.
pub fn text(series: &[NodeSeries], name_of: impl Fn(u32) -> Text, out: &mut dyn Write) -> io::Result<()> {
    let labels = Vec::from_iter(series.iter().map(|series| {
        let user = series.uid.map_or(OTHER.to_owned(), |uid| name_of(uid).to_string());
        format!("job_id={},user={},mount={}", quoted(&series.job_id), quoted(&user), quoted(&series.mount))
    }));
    for (counter, name, help) in METRICS {
        writeln!(out, "# HELP iotrace_{name}_total {help}\n# TYPE iotrace_{name}_total counter")?;
        for (series, labels) in series.iter().zip(&labels) {
            write!(out, "iotrace_{name}_total{{{labels}}} ")?;
            match counter {
                NodeCounter::IoNanos => writeln!(out, "{}", seconds::of(series.get(counter)))?,
                _ => writeln!(out, "{}", series.get(counter))?,
            }
        }
    }
    Ok(())
}

/// `value` is escaped as [`Text`] prints, and so has no line break.
fn quoted(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\""))
}

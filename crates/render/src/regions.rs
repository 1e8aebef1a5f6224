//! A job's totals by the regions that its program named.

use iotrace_analysis::regions::RegionTotals;

use crate::table::Table;
use crate::units::{bytes, count, duration, or_dash};

pub fn table(regions: &[RegionTotals]) -> Table {
    let mut table =
        Table::new(["Region", ">Entries", ">Time", ">In I/O", ">Reads", ">Read", ">Writes", ">Written"]);
    for totals in regions {
        table.row([
            totals.region.clone(),
            count(totals.entries),
            duration(totals.nanos),
            or_dash(totals.io_nanos, duration),
            or_dash(totals.reads, count),
            or_dash(totals.bytes_read, bytes),
            or_dash(totals.writes, count),
            or_dash(totals.bytes_written, bytes),
        ]);
    }
    table
}

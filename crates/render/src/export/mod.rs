//! Data for other tools: tables as JSON, CSV or Parquet, and the per-call trace as a timeline.

mod csv;
mod json;
mod parquet;
mod perfetto;
mod tables;

pub use self::csv::Csv;
pub use self::json::Json;
pub(crate) use self::json::job_object;
pub use self::parquet::Parquet;
pub use self::perfetto::perfetto;
pub use self::tables::{Source, Table};

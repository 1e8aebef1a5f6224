//! What the text holds, as JSON. Records and calls are serialised as they are decoded.

use std::collections::BTreeMap;

use iotrace_analysis::overview::{self, Module, classic_records};
use iotrace_analysis::{Job, dropped_events};
use iotrace_counters::{Heatmap, Layer, Record};
use iotrace_logfmt::{Run, Striping};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::value::Value;
use super::{Parts, classic, derived, trace};

pub struct Json<'a> {
    pub job: &'a Job,
    pub parts: Parts,
}

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { job, parts } = *self;
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("job_id", job.id())?;
        map.serialize_entry("incomplete", &job.gaps())?;
        map.serialize_entry("runs", &List(|| job.runs().iter().map(|run| RunJson { job, run, parts })))?;
        if parts.any_derived() {
            let modules = Module::all_of(job);
            let modules = || {
                modules.iter().map(|module| (module.total.layer.module(), ModuleJson { job, module, parts }))
            };
            map.serialize_entry("modules", &Object(modules))?;
        }
        map.end()
    }
}

struct RunJson<'a> {
    job: &'a Job,
    run: &'a Run,
    parts: Parts,
}

impl Serialize for RunJson<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { job, run, parts } = *self;
        let start = run.start();
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("command", &run.info.command)?;
        map.serialize_entry("directory", &run.info.directory)?;
        map.serialize_entry("uid", &run.info.uid)?;
        map.serialize_entry("start_time", &Value::Nanos(start))?;
        map.serialize_entry("end_time", &Value::Nanos(run.end()))?;
        map.serialize_entry("nprocs", &run.info.ranks)?;
        map.serialize_entry("mounts", &run.info.mounts)?;
        map.serialize_entry("facts", &run.facts)?;
        if parts.records {
            let columns: BTreeMap<_, _> =
                Layer::all().map(|layer| (layer, super::columns(run, layer))).collect();
            let record = |record: Record| {
                let columns = columns.get(&record.layer).into_iter().flatten();
                let counters =
                    columns.map(|column| (column.name.as_str(), Value::of(run, start, &record, column)));
                RecordJson {
                    module: record.layer.module(),
                    rank: record.rank.number(),
                    id: Value::Id(record.id),
                    counters: counters.collect(),
                    name: record.name,
                }
            };
            map.serialize_entry("records", &List(|| job.records_of(run).map(record)))?;
            map.serialize_entry("heatmaps", &List(|| overview::heatmaps(job, run).map(heatmap)))?;

            map.serialize_entry("lustre", &List(|| job.striping_of(run).map(striping)))?;
        }
        if parts.classic {
            let records = || {
                classic_records(job, run).into_iter().map(|record| RecordJson {
                    module: "CP",
                    rank: record.rank.number(),
                    id: Value::Id(record.id),
                    counters: classic::values(&record, start).collect(),
                    name: record.name.clone(),
                })
            };
            map.serialize_entry("records", &List(records))?;
        }
        if parts.trace {
            let names = job.event_names(run);
            map.serialize_entry("dropped_events", &dropped_events(&run.processes))?;
            map.serialize_entry("events", &List(|| trace::calls(job, run, &names)))?;
        }
        map.end()
    }
}

fn heatmap((rank, map): (u32, Heatmap)) -> serde_json::Value {
    json!({
        "module": map.layer.module(),
        "rank": rank,
        "bin_seconds": Value::Nanos(map.bin_nanos),
        "read": map.read,
        "written": map.written,
    })
}

fn striping(file: &Striping) -> serde_json::Value {
    json!({"rank": file.rank, "id": Value::Id(file.id), "name": file.name, "components": file.components})
}

#[derive(Serialize)]
struct RecordJson {
    module: &'static str,
    rank: i64,
    id: Value,
    name: iotrace_counters::Text,
    #[serde(serialize_with = "pairs")]
    counters: Vec<(&'static str, Value)>,
}

fn pairs<S: Serializer>(pairs: &[(&str, Value)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().copied())
}

struct ModuleJson<'a> {
    job: &'a Job,
    module: &'a Module,
    parts: Parts,
}

impl Serialize for ModuleJson<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        if self.parts.total {
            map.serialize_entry("total", &Object(|| derived::totals(self.job, self.module)))?;
        }
        if self.parts.file {
            map.serialize_entry("file", &Object(|| self.module.files))?;
        }
        if self.parts.perf {
            map.serialize_entry("perf", &self.module.performance)?;
        }
        map.end()
    }
}

/// A list that is made as it is written.
struct List<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item: Serialize>> Serialize for List<F> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0())
    }
}

/// An object that is made as it is written.
struct Object<F>(F);

impl<F: Fn() -> I, I: IntoIterator<Item = (&'static str, V)>, V: Serialize> Serialize for Object<F> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0())
    }
}

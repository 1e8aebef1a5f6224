//! `docs/counters.md` is made from the schema. `IOTRACE_UPDATE_DOCS=1 cargo test -p iotrace-counters` rewrites it.

use std::path::Path;
use std::{env, fs};

use iotrace_counters::{Definition, LATENCY_EDGES, Layer, SIZE_EDGES, Unit};

const INTRODUCTION: &str = "\
# Counters

<!-- Made from crates/counters/src/schema/table.rs by `IOTRACE_UPDATE_DOCS=1 cargo test -p iotrace-counters`. -->

A record holds the counters of one file or dataset, in one layer, on one rank or reduced over all ranks.
`iotrace parse` prints each with its layer's prefix, as in `POSIX_READS`. Layers in *italics* are those in which
Darshan lacks the counter; [darshan.md](darshan.md) lists where the two differ in meaning.

`{a,b}` stands for one counter per choice. `<agg>` is `AGG_` in the layers above POSIX and stdio, and nothing in those.

| Merge | Threads, ranks and logs combine as |
|---|---|
| sum, max, or | The name says |
| min | The least value other than 0 |
| slowest | The value of the record with the longer slowest call |
| top | Counts of equal values add up, and the four most frequent stay. Approximate past four distinct values |
| ranks | Set only in records of rank -1 |
";

fn page() -> String {
    let bins = |prefix: &str| {
        let names = Layer::POSIX.columns().iter().filter_map(|column| column.name.strip_prefix(prefix));
        names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
    };
    let prefixes = Layer::BUILT_IN.map(|layer| format!("`{}`", layer.prefix())).join(", ");
    let rows: String = Definition::ALL.iter().map(row).collect();
    format!(
        "{INTRODUCTION}
The prefixes are {prefixes}.

`<size>` is one of {}. The upper edges, inclusive and in bytes, are {SIZE_EDGES:?}.

`<latency>` is one of {}. The upper edges, exclusive and in nanoseconds, are {LATENCY_EDGES:?}.

| Number | Counter | Layers | Unit | Merge | Meaning |
|---|---|---|---|---|---|
{rows}",
        bins("POSIX_SIZE_READ_"),
        bins("POSIX_LATENCY_READ_"),
    )
}

fn row(definition: &Definition) -> String {
    let (first, count) = (definition.members.at(0), definition.members.iter().len() as u16);
    let numbers =
        if count == 1 { first.0.to_string() } else { format!("{}-{}", first.0, first.0 + count - 1) };
    let layer = |layer: Layer| {
        let in_darshan = layer.columns().iter().any(|column| column.counter == first && column.in_darshan);
        if in_darshan { layer.module().to_owned() } else { format!("*{}*", layer.module()) }
    };
    let layers =
        Layer::all().filter(|&layer| definition.is_in(layer)).map(layer).collect::<Vec<_>>().join(", ");
    let unit = match definition.unit {
        Unit::Count => "count",
        Unit::Bytes => "bytes",
        Unit::Nanos => "seconds",
        Unit::Timestamp => "seconds since the start; 0 is never",
        Unit::Number | Unit::Float => "number",
        Unit::Id => "id",
    };
    let merge = format!("{:?}", definition.merge).to_lowercase();
    format!("| {numbers} | `{}` | {layers} | {unit} | {merge} | {} |\n", definition.pattern, definition.doc)
}

#[test]
fn the_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/counters.md");
    if env::var_os("IOTRACE_UPDATE_DOCS").is_some() {
        fs::write(&path, page()).unwrap();
    }
    let current = fs::read_to_string(path).unwrap() == page();
    assert!(current, "docs/counters.md is stale: run `IOTRACE_UPDATE_DOCS=1 cargo test -p iotrace-counters`");
}

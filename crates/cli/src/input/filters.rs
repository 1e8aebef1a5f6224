//! The options by which every command narrows a job down.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use anyhow::Context;
use clap::builder::PossibleValue;
use iotrace_analysis::Selection;
use iotrace_analysis::layers::layer_key;
use iotrace_counters::Layer;

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub(crate) struct Filters {
    /// Only these files, folders or datasets, such as '*.h5', /scratch or out.h5:/grid
    #[arg(id = "globs", long = "path", value_name = "GLOB")]
    globs: Vec<String>,
    /// Only these layers
    #[arg(long = "layer", value_name = "LAYER", value_delimiter = ',', ignore_case = true)]
    layers: Vec<LayerName>,
    /// Only these ranks, such as 0,4-7. Files that all ranks shared are those of rank -1
    #[arg(long = "rank", value_name = "RANKS", value_delimiter = ',', value_parser = ranks, allow_hyphen_values = true)]
    ranks: Vec<RangeInclusive<i64>>,
    /// Also show the MPI runtime's own files
    #[arg(long)]
    runtime_files: bool,
}

impl Filters {
    pub(crate) fn selection(&self) -> anyhow::Result<Selection> {
        Selection::default()
            .with_layers(self.layers.iter().flat_map(|name| name.layers).copied().collect())
            .with_ranks(self.ranks.clone())
            .with_runtime_files(self.runtime_files)
            .with_paths(&self.globs)
            .context("--path")
    }
}

/// A value of `--layer`: a library, or one of a library's several layers.
#[derive(Clone)]
struct LayerName {
    name: &'static str,
    /// As baselines or `parse` spell it.
    alias: &'static str,
    layers: &'static [Layer],
}

static LAYER_NAMES: LazyLock<Vec<LayerName>> = LazyLock::new(|| {
    let mut all = Vec::from(Layer::BUILT_IN);
    all.sort_by_key(|&layer| layer.level());
    let lower = |name: &str| &*name.to_lowercase().leak();
    let mut names = Vec::new();
    for layers in all.leak().chunk_by(|&one, &next| one.library() == next.library()) {
        names.push(LayerName { name: lower(layers[0].library()), alias: layer_key(layers[0]), layers });
        for one in layers.chunks(1).filter(|_| layers.len() > 1) {
            let module = one[0].module();
            names.push(LayerName { name: lower(&module.replace('_', "-")), alias: module, layers: one });
        }
    }
    names
});

impl clap::ValueEnum for LayerName {
    fn value_variants<'a>() -> &'a [Self] {
        &LAYER_NAMES
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name).alias(self.alias))
    }
}

fn ranks(text: &str) -> Result<RangeInclusive<i64>, &'static str> {
    if text == "-1" {
        return Ok(-1..=-1);
    }
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse::<u32>(), last.trim().parse::<u32>()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first.into()..=last.into()),
        _ => Err("expected a rank, a rising range such as 4-7, or -1"),
    }
}

//! The options by which every command narrows a job down.

use std::ops::RangeInclusive;

use anyhow::Context;
use iotrace_analysis::Selection;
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
            .with_layers(self.layers.iter().flat_map(|name| name.layers()).copied().collect())
            .with_ranks(self.ranks.clone())
            .with_runtime_files(self.runtime_files)
            .with_paths(&self.globs)
            .context("--path")
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LayerName {
    Posix,
    Stdio,
    #[value(alias = "mpiio")]
    MpiIo,
    Hdf5,
    H5f,
    H5d,
    Pnetcdf,
    #[value(alias = "pnetcdf_file")]
    PnetcdfFile,
    #[value(alias = "pnetcdf_var")]
    PnetcdfVar,
}

impl LayerName {
    fn layers(self) -> &'static [Layer] {
        match self {
            Self::Posix => &[Layer::Posix],
            Self::Stdio => &[Layer::Stdio],
            Self::MpiIo => &[Layer::MpiIo],
            Self::Hdf5 => &[Layer::H5f, Layer::H5d],
            Self::H5f => &[Layer::H5f],
            Self::H5d => &[Layer::H5d],
            Self::Pnetcdf => &[Layer::PnetcdfFile, Layer::PnetcdfVar],
            Self::PnetcdfFile => &[Layer::PnetcdfFile],
            Self::PnetcdfVar => &[Layer::PnetcdfVar],
        }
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

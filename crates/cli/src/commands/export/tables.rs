//! Tables in single files: JSON, CSV or Parquet.

use std::path::PathBuf;
use std::{io, slice};

use iotrace_render::export::{Csv, Json, Parquet, Table};

use super::Args;
use super::sources::Sources;
use crate::output::{self, Draft};

pub(super) fn json(args: &Args) -> anyhow::Result<()> {
    write(args, &Table::ALL, slice::from_ref(&args.output), |sources, drafts| {
        let mut json = Json::new(drafts[0].out())?;
        sources.each(|source| json.add(source))?;
        json.finish()
    })
}

pub(super) fn parquet(args: &Args, table: Table) -> anyhow::Result<()> {
    write(args, &[table], slice::from_ref(&args.output), |sources, drafts| {
        let mut parquet = Parquet::new(table, drafts[0].out())?;
        sources.each(|source| parquet.add(source))?;
        parquet.finish()
    })
}

pub(super) fn csv_file(args: &Args, table: Table) -> anyhow::Result<()> {
    csv(args, &[table], slice::from_ref(&args.output))
}

pub(super) fn csv_folder(args: &Args) -> anyhow::Result<()> {
    let _folders = output::make_folder(&args.output)?;
    csv(args, &Table::ALL, &Table::ALL.map(|table| args.output.join(table.name()).with_extension("csv")))
}

/// The logs are read once for all tables.
fn csv(args: &Args, tables: &[Table], paths: &[PathBuf]) -> anyhow::Result<()> {
    write(args, tables, paths, |sources, drafts| {
        let files = tables.iter().zip(drafts).map(|(&table, draft)| Csv::new(table, draft.out()));
        let mut files: Vec<_> = files.collect::<Result<_, _>>()?;
        sources.each(|source| files.iter_mut().try_for_each(|file| file.add(source)))?;
        files.into_iter().try_for_each(Csv::finish)
    })
}

/// `fill` gets a draft for each of `paths`.
fn write(
    args: &Args,
    tables: &[Table],
    paths: &[PathBuf],
    fill: impl FnOnce(&Sources, &mut [Draft]) -> io::Result<()>,
) -> anyhow::Result<()> {
    let (sources, mut drafts) = (Sources::new(args, tables)?, Vec::new());
    output::writing(&args.output, || {
        drafts = paths.iter().map(|path| Draft::of_result(path)).collect::<Result<_, _>>()?;
        fill(&sources, &mut drafts)
    })?;
    sources.finish(|| output::writing(&args.output, || drafts.into_iter().try_for_each(Draft::finish)))
}

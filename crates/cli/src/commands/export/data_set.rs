//! A Parquet data set: a folder for each table, which several threads fill with a part each at a time.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Context;
use iotrace_render::export::{Parquet, Source, Table};

use super::Args;
use super::sources::Sources;
use crate::output::{DRAFT_PREFIX, make_folder, readers, sync_and_close};
use crate::paths::shown;
use crate::threads;

const PART_PREFIX: &str = "part-";
const PART_SUFFIX: &str = ".parquet";

/// The parts of an earlier export are replaced, once all new ones are written.
pub(super) fn write(args: &Args) -> anyhow::Result<()> {
    let (sources, folder) = (Sources::new(args, &Table::ALL)?, &args.output);
    let cannot = || format!("can't write {}", shown(folder));
    let _folders = make_folder(folder)?;
    let mut private = tempfile::Builder::new();
    private.prefix(DRAFT_PREFIX).permissions(Permissions::from_mode(0o700));
    let draft = private.tempdir_in(folder).with_context(cannot)?;
    let parts = Parts { folder: draft.path(), counts: Default::default() };
    parts.fill(&sources).with_context(cannot)?;
    let replace = |table: &Table| replace_parts(&draft.path().join(table.name()), &folder.join(table.name()));
    sources.finish(|| Table::ALL.iter().try_for_each(replace).with_context(cannot))
}

struct Parts<'a> {
    folder: &'a Path,
    counts: [AtomicUsize; Table::ALL.len()],
}

impl Parts<'_> {
    fn fill(&self, sources: &Sources) -> io::Result<()> {
        Table::ALL.iter().try_for_each(|table| fs::create_dir(self.folder.join(table.name())))?;
        threads::on_each(|| self.work(sources)).into_iter().collect()
    }

    fn work(&self, sources: &Sources) -> io::Result<()> {
        let mut open = Table::ALL.map(|table| (table, None));
        sources
            .each(|source| open.iter_mut().try_for_each(|(table, part)| self.add(source, *table, part)))?;
        open.into_iter().filter_map(|(_, part)| part).try_for_each(Part::finish)
    }

    fn add(&self, source: &Source, table: Table, open: &mut Option<Part>) -> io::Result<()> {
        let mut part = open.take().map_or_else(|| self.create(table), Ok)?;
        part.parquet.add(source)?;
        if part.parquet.is_full() {
            return part.finish();
        }
        *open = Some(part);
        Ok(())
    }

    fn create(&self, table: Table) -> io::Result<Part> {
        let name =
            format!("{PART_PREFIX}{:05}{PART_SUFFIX}", self.counts[table as usize].fetch_add(1, Relaxed));
        let file = Arc::new(File::create_new(self.folder.join(table.name()).join(name))?);
        Ok(Part { parquet: Parquet::new(table, Arc::clone(&file))?, file })
    }
}

struct Part {
    parquet: Parquet<Arc<File>>,
    /// The Parquet writer would close it without looking at the result.
    file: Arc<File>,
}

impl Part {
    fn finish(self) -> io::Result<()> {
        self.parquet.finish()?;
        Arc::into_inner(self.file).map_or(Ok(()), sync_and_close)
    }
}

fn replace_parts(fresh: &Path, target: &Path) -> anyhow::Result<()> {
    make_folder(target)?;
    for entry in fs::read_dir(target)? {
        let name = entry?.file_name();
        let number = name.to_str().and_then(|name| name.strip_prefix(PART_PREFIX)?.strip_suffix(PART_SUFFIX));
        if number.is_some_and(|number| number.parse::<usize>().is_ok()) {
            fs::remove_file(target.join(name))?;
        }
    }
    for entry in fs::read_dir(fresh)? {
        let entry = entry?;
        readers::admit(&File::open(entry.path())?, readers::usual_file_mode())?;
        fs::rename(entry.path(), target.join(entry.file_name()))?;
    }
    Ok(())
}

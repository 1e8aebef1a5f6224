//! From an object and an offset to functions and lines, by the object's debug information or else its symbols.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use addr2line::{Loader, demangle_auto};
use iotrace_counters::{NANOS_PER_SECOND, Text};
use iotrace_logfmt::{Frame, Log, Source};
use object::{Object, ReadCache};

/// Objects stay open for the next log, up to this many.
const MOST_OPEN: usize = 256;

struct OpenObject {
    loader: Loader,
    /// Unix time in nanoseconds at which the file was written.
    modified: i64,
}

/// A path and a build id.
type ObjectKey = (Text, Vec<u8>);

thread_local! {
    /// `None` where this machine has no such object.
    static OPEN: RefCell<HashMap<ObjectKey, Option<OpenObject>>> = RefCell::default();
}

/// Stores the functions and lines of the log's frames, so that it needs its programs no more. False if it gained none.
pub fn resolve_stacks(log: &mut Log) -> bool {
    let mut has_changed = false;
    for process in log.runs.iter_mut().flat_map(|run| &mut run.processes) {
        let unresolved = process.stacks.frames.iter_mut().filter(|frame| frame.sources.is_empty());
        let resolved = unresolved.filter_map(|frame| {
            frame.sources = sources(frame, process.start);
            frame.sources.first().map(drop)
        });
        if resolved.count() > 0 {
            process.stacks = iotrace_logfmt::Stacks::merged(&[std::mem::take(&mut process.stacks)]);
            has_changed = true;
        }
    }
    has_changed
}

/// Those that are stored, or else those that the object gives, if it is the one that ran at `start`.
pub(super) fn sources(frame: &Frame, start: i64) -> Vec<Source> {
    if !frame.sources.is_empty() {
        return frame.sources.clone();
    }
    OPEN.with_borrow_mut(|open| {
        if open.len() >= MOST_OPEN {
            open.clear();
        }
        let object =
            open.entry((frame.object.clone(), frame.build_id.clone())).or_insert_with(|| open_object(frame));
        let is_same = |object: &&OpenObject| !frame.build_id.is_empty() || object.modified <= start;
        object
            .as_ref()
            .filter(is_same)
            .map(|object| look_up(&object.loader, frame.offset))
            .unwrap_or_default()
    })
}

fn open_object(frame: &Frame) -> Option<OpenObject> {
    let path = Path::new(OsStr::from_bytes(&frame.object));
    let debug_link = debug_link_of(path, &frame.build_id)?;
    let folder = path.parent()?;
    let beside = debug_link.iter().flat_map(|name| [folder.join(name), folder.join(".debug").join(name)]);
    let separate = beside.into_iter().find(|other| debug_link_of(other, &frame.build_id).is_some());
    let status = path.metadata().ok()?;
    let modified = status.mtime().saturating_mul(NANOS_PER_SECOND).saturating_add(status.mtime_nsec());
    Some(OpenObject { loader: Loader::new(separate.as_deref().unwrap_or(path)).ok()?, modified })
}

/// The name of the object's separate debug file, if it has one. `None` unless `path` is an object of that build.
fn debug_link_of(path: &Path, build_id: &[u8]) -> Option<Option<PathBuf>> {
    // A log may name anything, and opening a pipe would wait for ever.
    let file =
        ReadCache::new(File::open(Some(path).filter(|path| path.is_absolute() && path.is_file())?).ok()?);
    let object = object::File::parse(&file).ok()?;
    let name = object.gnu_debuglink().ok()?.map(|(name, _)| OsStr::from_bytes(name).into());
    (object.build_id().ok()?.unwrap_or_default() == build_id).then_some(name)
}

fn look_up(loader: &Loader, offset: u64) -> Vec<Source> {
    let (mut sources, mut frames) = (Vec::new(), loader.find_frames(offset).ok());
    while let Some(frame) = frames.as_mut().and_then(|frames| frames.next().ok()?) {
        let function = frame.function.as_ref().and_then(|name| name.demangle().ok()).unwrap_or_default();
        let (file, line) = frame.location.map_or((None, None), |location| (location.file, location.line));
        sources.push(Source {
            function: readable(&function),
            file: file.unwrap_or_default().into(),
            line: line.unwrap_or(0),
        });
    }
    if let Some(symbol) =
        loader.find_symbol(offset).filter(|_| sources.last().is_none_or(|outer| outer.function.is_empty()))
    {
        let outer = sources.pop().unwrap_or_default();
        sources.push(Source { function: readable(&demangle_auto(symbol.into(), None)), ..outer });
    }
    sources
}

/// gfortran calls `save` of the module `io` `__io_MOD_save`.
fn readable(function: &str) -> Text {
    match function.strip_prefix("__").and_then(|name| name.split_once("_MOD_")) {
        Some((module, procedure)) => format!("{module}::{procedure}").into(),
        None => function.into(),
    }
}

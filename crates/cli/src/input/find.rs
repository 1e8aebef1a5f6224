//! Where logs are: in a folder that the user names, or in the log folder.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, bail};
use iotrace_counters::Text;
use iotrace_logfmt::live::for_file_name;

use super::shown;
use crate::{settings, state};

const EXTENSIONS: [&str; 2] = [iotrace_logfmt::EXTENSION, "darshan"];

/// The files that a LOG argument stands for. A folder with no logs of its own stands for those below it.
pub(crate) fn files_of(path: &Path) -> anyhow::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = logs_in(path).with_context(|| shown(path))?;
    if files.is_empty() {
        files = logs_under(path).filter_map(Result::ok).collect();
    }
    if files.is_empty() {
        bail!("{}: the folder holds no .iotrace or .darshan log", shown(path));
    }
    files.sort();
    Ok(files)
}

/// All logs in a folder and below it, in no order, without holding the list in memory.
pub(crate) fn logs_under(folder: &Path) -> impl Iterator<Item = walkdir::Result<PathBuf>> + use<> {
    let paths =
        walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.map(walkdir::DirEntry::into_path));
    paths.filter(|path| path.as_ref().map_or(true, |path| is_log(path)))
}

/// The logs in the log folder, newest first.
pub(super) fn in_log_folder() -> anyhow::Result<Vec<PathBuf>> {
    let template = settings::path("IOTRACE_LOGDIR").unwrap_or_else(|| ".".into());
    let mut files: Vec<_> =
        folders_like(&template).iter().filter_map(|folder| logs_in(folder).ok()).flatten().collect();
    files.extend(settings::path("IOTRACE_LOGFILE").filter(|file| file.is_file()));
    if files.is_empty() {
        let place = if template == Path::new(".") { "this folder".to_owned() } else { shown(&template) };
        let advice = state::recoverable().unwrap_or("name one, or trace a job with `iotrace run -- COMMAND`");
        bail!("there is no log in {place}: {advice}");
    }
    // In a folder that a site shares, the newest log may be someone else's.
    if files.iter().any(|file| is_own_file(file)) {
        files.retain(|file| is_own_file(file));
    }
    files.sort_by_cached_key(|file| {
        std::cmp::Reverse(fs::metadata(file).and_then(|meta| meta.modified()).ok())
    });
    Ok(files)
}

/// This user's logs in `folder` that the library named for a job.
pub(crate) fn own_logs_of(job_id: &Text, folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.filter(is_named_for(job_id)).filter(|path| is_log(path) && is_own_file(path)).collect()
}

pub(super) fn is_named_for(job_id: &Text) -> impl Fn(&PathBuf) -> bool + use<> {
    let mark = format!("_{}_", for_file_name(job_id));
    move |path| path.file_name().is_some_and(|name| name.to_string_lossy().contains(&mark))
}

/// Not a link, and not what someone else put into a shared folder.
pub(crate) fn is_own_file(path: &Path) -> bool {
    fs::symlink_metadata(path)
        .is_ok_and(|file| file.is_file() && file.uid() == rustix::process::geteuid().as_raw())
}

/// The folders that a template has stood for, on any date.
fn folders_like(template: &Path) -> Vec<PathBuf> {
    let mut folders = vec![PathBuf::new()];
    for part in template.components() {
        folders = match pattern_of(part) {
            None => folders.into_iter().map(|folder| folder.join(part)).collect(),
            Some(pattern) => {
                let entries =
                    folders.iter().filter_map(|folder| fs::read_dir(Path::new(".").join(folder)).ok());
                let matching =
                    entries.flatten().flatten().filter(|entry| pattern.is_match(entry.file_name()));
                matching.map(|entry| entry.path()).collect()
            }
        };
    }
    folders
}

fn pattern_of(part: Component<'_>) -> Option<globset::GlobMatcher> {
    let text = part.as_os_str().to_str().filter(|text| text.contains('%'))?;
    let expand = |piece: &str| {
        globset::escape(piece)
            .replace("%Y", &"[0-9]".repeat(4))
            .replace("%m", "[0-9][0-9]")
            .replace("%d", "[0-9][0-9]")
            .replace("%u", &globset::escape(&settings::user()))
    };
    let pattern = text.split("%%").map(expand).collect::<Vec<_>>().join("%");
    Some(globset::Glob::new(&pattern).ok()?.compile_matcher())
}

fn logs_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|path| is_log(path)).collect())
}

fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        && path.is_file()
}

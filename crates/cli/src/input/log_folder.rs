//! The logs that a command takes when none is named.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::anyhow;
use iotrace_live::{Job, system, user_name};

use crate::paths::{is_own_file, path_of, shown};
use crate::{log_files, settings, state};

/// The newest first.
pub(super) fn logs() -> Vec<PathBuf> {
    let template = settings::log_folder();
    let mut files: Vec<_> = folders_like(&template)
        .iter()
        .filter_map(|folder| log_files::directly_in(folder).ok())
        .flatten()
        .collect();
    files.extend(settings::path("IOTRACE_LOGFILE").filter(|file| file.is_file()));
    // In a folder that a site shares, the newest log may be someone else's.
    if files.iter().any(|file| is_own_file(file)) {
        files.retain(|file| is_own_file(file));
    }
    files.sort_by_cached_key(|file| {
        std::cmp::Reverse(fs::metadata(file).and_then(|meta| meta.modified()).ok())
    });
    files
}

pub(super) fn why_empty() -> anyhow::Error {
    let template = settings::log_folder();
    let place = if template == Path::new(".") { "this folder".to_owned() } else { shown(&template) };
    let advice = state::recoverable().unwrap_or("name one, or trace a job with `iotrace run -- COMMAND`");
    anyhow!("there is no log in {place}: {advice}")
}

/// Where a log would be one of [`logs`].
pub(super) fn places() -> Vec<PathBuf> {
    let job = Job::read(&settings::variable, system::now(), 0, &mut Vec::new());
    let chosen = [Some(job.destination.folder), job.destination.file].into_iter().flatten();
    chosen.map(|path| path_of(&path)).chain(folders_like(&settings::log_folder())).collect()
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
    // Hosts differ in whether they know the user's name.
    let uid = rustix::process::getuid().as_raw();
    let user = format!("{{{},{uid}}}", globset::escape(&user_name(uid).to_string()));
    let expand = |piece: &str| {
        globset::escape(piece)
            .replace("%Y", &"[0-9]".repeat(4))
            .replace("%m", "[0-9][0-9]")
            .replace("%d", "[0-9][0-9]")
            .replace("%u", &user)
    };
    let pattern = text.split("%%").map(expand).collect::<Vec<_>>().join("%");
    Some(globset::Glob::new(&pattern).ok()?.compile_matcher())
}

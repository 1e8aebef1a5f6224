//! Where logs are: in a folder that the user names, or in the log folder.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, bail};

use super::shown;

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
    let setting = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let template = setting("IOTRACE_LOGDIR").unwrap_or_else(|| ".".into());
    let mut files: Vec<_> =
        folders_like(&template).iter().filter_map(|folder| logs_in(folder).ok()).flatten().collect();
    files.extend(setting("IOTRACE_LOGFILE").filter(|file| file.is_file()));
    if files.is_empty() {
        let place = if template == Path::new(".") { "this folder".to_owned() } else { shown(&template) };
        bail!("there is no log in {place}: name one, or trace a job with `iotrace run -- COMMAND`");
    }
    files.sort_by_cached_key(|file| {
        std::cmp::Reverse(fs::metadata(file).and_then(|meta| meta.modified()).ok())
    });
    Ok(files)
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
    let user = env::var("USER").unwrap_or_else(|_| rustix::process::getuid().as_raw().to_string());
    let pattern = globset::escape(text)
        .replace("%Y", &"[0-9]".repeat(4))
        .replace("%m", "[0-9][0-9]")
        .replace("%d", "[0-9][0-9]")
        .replace("%u", &globset::escape(&user));
    Some(globset::Glob::new(&pattern).ok()?.compile_matcher())
}

fn logs_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    Ok(fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|path| is_log(path)).collect())
}

fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known))
        && path.is_file()
}

//! Whether this installation, with these settings, can trace anything.

use std::env;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{Access, StatVfsMountFlags, access, statvfs};

use super::Check;
use crate::installation::library;
use crate::paths::shown;
use crate::{settings, state};

pub(super) fn checks() -> Vec<Check> {
    let logs = settings::log_folder();
    let mut checks = vec![
        library(),
        folder("log-folder", "Logs go to", &logs, "Set IOTRACE_LOGDIR to a folder that you can write to."),
        folder(
            "state-folder",
            "Live state goes to",
            &state::folder(),
            "Set IOTRACE_STATEDIR to a folder that you can write to, or a killed job leaves no log.",
        ),
    ];
    if env::var("IOTRACE_DISABLE")
        .is_ok_and(|value| matches!(value.trim().to_lowercase().as_str(), "1" | "true" | "yes" | "on"))
    {
        checks.push(Check::problem("disabled", "IOTRACE_DISABLE is set, so nothing is traced", "Unset it."));
    }
    checks
}

fn library() -> Check {
    let remedy = "Install iotrace again, with `iotrace install --prefix DIR` or from a release.";
    match library::find() {
        Err(error) => Check::problem("library", format!("{error:#}"), remedy),
        Ok(path) if statvfs(&path).is_ok_and(|mount| mount.f_flag.contains(StatVfsMountFlags::NOEXEC)) => {
            Check::problem(
                "library",
                format!("{} is on a file system that forbids running code", shown(&path)),
                remedy,
            )
        }
        Ok(path) => Check::fine("library", format!("The library is {}", shown(&path))),
    }
}

/// A folder that is missing, or whose name has a `%`, is made inside the nearest one that exists.
fn folder(code: &'static str, purpose: &str, path: &Path, remedy: &'static str) -> Check {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let nearest =
        path.ancestors().find(|folder| !folder.as_os_str().as_bytes().contains(&b'%') && folder.exists());
    let message = format!("{purpose} {}", shown(&path));
    if nearest
        .is_some_and(|folder| folder.is_dir() && access(folder, Access::WRITE_OK | Access::EXEC_OK).is_ok())
    {
        Check::fine(code, message)
    } else {
        Check::problem(code, format!("{message}, which can't be written to"), remedy)
    }
}

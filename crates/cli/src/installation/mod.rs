//! The files that go with the binary: the library, the link-time files and the rest of an installed tree.

mod cache;
pub(crate) mod library;
pub(crate) mod link;
pub(crate) mod tree;

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use anyhow::Context;

use crate::output::DRAFT_PREFIX;
use crate::paths::shown;

const READABLE: u32 = 0o644;
const EXECUTABLE: u32 = 0o755;

/// Makes `path` hold `contents`. A file that differs is replaced and never rewritten, since a job may be running it.
fn place(path: &Path, contents: &[u8], mode: u32) -> anyhow::Result<()> {
    if !path.is_symlink() && fs::read(path).is_ok_and(|present| present == contents) {
        return Ok(());
    }
    replace(path, |draft| {
        let mut file = fs::File::create_new(draft)?;
        file.write_all(contents)?;
        file.set_permissions(Permissions::from_mode(mode))
    })
}

fn place_link(path: &Path, target: &Path) -> anyhow::Result<()> {
    if path.read_link().is_ok_and(|present| present == target) {
        return Ok(());
    }
    replace(path, |draft| symlink(target, draft))
}

fn replace(path: &Path, make: impl FnMut(&Path) -> io::Result<()>) -> anyhow::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let draft = fs::create_dir_all(folder)
        .and_then(|()| tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, make));
    draft.and_then(|draft| Ok(draft.persist(path)?)).with_context(|| format!("can't write {}", shown(path)))
}

//! Tells a job's software from its data. Reading code says how it was installed, not how it does I/O.

/// Folders of Python installations. Whether bytecode is read or written there depends on earlier runs.
pub(crate) const FOLDERS: &[&str] =
    &["__pycache__", "site-packages", "dist-packages", "lib-dynload", ".pyenv", ".asdf"];
pub(crate) const CODE_ENDINGS: &[&str] = &[
    ".py",
    ".pyc",
    ".pth",
    "._pth",
    ".so",
    ".sh",
    ".bash",
    "/pyvenv.cfg",
    "/pybuilddir.txt",
    "/.python-version",
];

/// `path` is relative if it lies in the working directory. `command` holds the job's first words.
pub(crate) fn is_software(path: &[u8], written: bool, command: &[&[u8]]) -> bool {
    let parts: Vec<_> = path.split(|&byte| byte == b'/').collect();
    let name = parts[parts.len() - 1];
    let is_installation = parts.iter().any(|part| FOLDERS.iter().any(|folder| *part == folder.as_bytes()))
        || parts.windows(2).any(|pair| pair[0].starts_with(b"lib") && is_python_folder(pair[1]))
        // With PYTHONPYCACHEPREFIX, bytecode is written anywhere, and first under a numbered name.
        || name.split(|&byte| byte == b'.').skip(1).any(|ending| ending == b"pyc");
    let ends_with = |ending: &&str| match ending.strip_prefix('/') {
        Some(whole) => name == whole.as_bytes(),
        None => name.ends_with(ending.as_bytes()),
    };
    let is_code = CODE_ENDINGS.iter().any(ends_with) || command.contains(&name);
    // What a system's libraries read from `/etc`, those of conda or Spack read from their own.
    let is_setting = path.starts_with(b"/") && parts.contains(&&b"etc"[..]);
    is_installation || ((is_code || is_setting) && !written)
}

/// Whether a program's first argument is a script that it runs.
pub(crate) fn is_interpreter(program: &[u8]) -> bool {
    program.starts_with(b"python") || matches!(program, b"sh" | b"bash" | b"dash" | b"perl")
}

fn is_python_folder(name: &[u8]) -> bool {
    let version = name.strip_prefix(b"python").or_else(|| name.strip_prefix(b"pypy"));
    version.and_then(|version| version.first()).is_some_and(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_software_and_data_is_not() {
        let software = |path: &str, written| is_software(path.as_bytes(), written, &[b"launch"]);
        for path in ["/opt/conda/lib/python3.12/os.py", ".venv/pyvenv.cfg", "reader.py", "bin/launch"] {
            assert!(software(path, false), "{path}");
        }
        for path in
            ["__pycache__", "/cache/a.cpython-312.pyc.1403", "env/lib64/python3.9/site-packages/a.dat"]
        {
            assert!(software(path, true), "{path}");
        }
        assert!(software("/opt/conda/etc/libnl/classid", false) && !software("etc/mesh.dat", false));
        assert!(!software("generated.py", true));
        assert!(!software("lib/pythons.h5", false));
    }
}

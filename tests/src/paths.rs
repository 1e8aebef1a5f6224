//! Where the product, the sources and the tools of a test run are.

use std::env;
use std::path::{Path, PathBuf};

/// The top of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the tests are a folder of the checkout")
}

/// The `libiotrace.so` under test.
pub fn library_path() -> PathBuf {
    product("libiotrace.so")
}

/// The `iotrace` binary under test.
pub fn cli_path() -> PathBuf {
    product("iotrace")
}

/// A program of the Python environment that `scripts/venv` makes, such as `python`.
pub fn venv_program(name: &str) -> PathBuf {
    let path = repository().join("target/venv/bin").join(name);
    assert!(path.exists(), "{} is missing: run scripts/venv", path.display());
    path
}

/// The folder that keeps compiled test programs between runs.
pub(crate) fn program_cache() -> PathBuf {
    profile_folder().with_file_name("test-programs")
}

/// A file of the build that `IOTRACE_TEST_BUILD` names, or else of this test's own profile.
fn product(name: &str) -> PathBuf {
    let folder =
        env::var_os("IOTRACE_TEST_BUILD").map_or_else(profile_folder, |folder| repository().join(folder));
    let path = folder.join(name);
    assert!(
        path.exists(),
        "{} is missing: run `cargo build` (with --release for release tests) before `cargo test`",
        path.display()
    );
    path
}

/// `target/<profile>`, in whose `deps` folder a test binary lives.
fn profile_folder() -> PathBuf {
    let test = env::current_exe().expect("the test knows its own path");
    test.ancestors().nth(2).expect("the test is in target/<profile>/deps").to_owned()
}

//! The tools of others that these tests ask: PyDarshan, Drishti and DuckDB.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use iotrace_tests::{Outcome, Sandbox, Traced, cli_path, repository, venv_program};
use serde_json::Value;

/// PyDarshan draws the charts of a summary for minutes on a loaded machine.
const PATIENCE: Duration = Duration::from_secs(900);

pub(crate) fn script(name: &str) -> PathBuf {
    repository().join("tests/programs/darshan").join(name)
}

/// What an optional test was given in a variable.
pub(crate) fn given(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set")).into()
}

fn python<S: AsRef<OsStr>>(sandbox: &Sandbox, args: impl IntoIterator<Item = S>) -> Outcome {
    let python = Traced::command(venv_program("python")).args(args);
    python.bare().inside(sandbox).time_limit(PATIENCE).run().outcome
}

/// Fails if PyDarshan and `iotrace parse` differ in any value. Returns how many agreed, by module.
pub(crate) fn agreed_with_pydarshan(sandbox: &Sandbox, mode: &str, logs: &[PathBuf]) -> Value {
    let agreed = python(sandbox, [script("judge.py"), cli_path(), mode.into()].iter().chain(logs)).json();
    assert_ne!(agreed, serde_json::json!({}), "no value was compared in {logs:?}");
    agreed
}

/// Makes the reports of PyDarshan and Drishti, and returns their text.
pub(crate) fn reports_on(sandbox: &Sandbox, log: &str) -> (String, String) {
    python(sandbox, ["-m", "darshan", "summary", log, "--output", "summary.html"]);
    (sandbox.read("summary.html"), sandbox.tool(venv_program("drishti"), [log]).succeeds().stdout)
}

/// The rows of each query.
pub(crate) fn duckdb(sandbox: &Sandbox, queries: &[&str]) -> Value {
    python(sandbox, [script("query.py").as_os_str()].into_iter().chain(queries.iter().map(OsStr::new))).json()
}

/// The folder of PyDarshan's package, which comes with 18 logs.
pub(crate) fn pydarshan_folder() -> PathBuf {
    let code =
        "import importlib.util; print(importlib.util.find_spec('darshan').submodule_search_locations[0])";
    python(&Sandbox::new(), ["-c", code]).stdout.trim().into()
}

/// One of those logs.
pub(crate) fn example(name: &str) -> String {
    pydarshan_folder().join("examples/example_logs").join(name).display().to_string()
}

pub(crate) fn darshan_logs_under(folder: &Path) -> Vec<PathBuf> {
    let found = Sandbox::new().tool("find", [folder.as_os_str(), "-name".as_ref(), "*.darshan".as_ref()]);
    let mut logs: Vec<_> = found.succeeds().stdout.lines().map(PathBuf::from).collect();
    logs.sort();
    logs
}

//! `import iotrace`.

use std::fs;

use iotrace_tests::python::{frame_checks, with_package};
use iotrace_tests::{Sandbox, repository};
use serde_json::Value;

use crate::judges::example;

#[test]
fn frames_hold_the_exports_tables_and_errors_name_their_cause() {
    let sandbox = Sandbox::new();
    let checks = frame_checks(&sandbox, example("ior_hdf5_example.darshan").as_ref());
    assert_eq!(with_package(checks).bare().inside(&sandbox).run().outcome.stdout, "checked\n");
}

#[test]
fn without_pandas_loading_says_what_to_install() {
    let outcome =
        with_package(["-S", "-c", "import iotrace; iotrace.load()"]).bare().run_to_any_end().outcome;
    assert!(outcome.stderr.contains("pip install pandas pyarrow"), "{outcome}");
}

#[test]
fn the_example_notebook_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("example.ipynb", fs::read(repository().join("examples/notebook/slow-job.ipynb")).unwrap());
    let execute = with_package(["-c", "from nbclient.cli import main; main()", "--inplace", "example.ipynb"]);
    execute.env("HOME", sandbox.work_dir()).bare().inside(&sandbox).run();
    let notebook: Value = serde_json::from_str(&sandbox.read("example.ipynb")).unwrap();
    let outputs = String::from_iter(
        notebook["cells"].as_array().unwrap().iter().map(|cell| cell["outputs"].to_string()),
    );
    for shown in ["<pre>", "out.dat</td>", "image/png", "<td>200000</td>", "<td>logs/fixed.iotrace</td>"] {
        assert!(outputs.contains(shown), "{shown} is not in {outputs}");
    }
}

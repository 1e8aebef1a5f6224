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

const WITH_REGIONS: &str = r#"import iotrace, os
out = os.open("out.dat", os.O_WRONLY | os.O_CREAT)
@iotrace.region("inner")
def fail():
    for _ in range(20_000):
        os.write(out, b"12345")
    raise KeyError
with iotrace.region("outer"):
    try:
        fail()
    except KeyError:
        os.write(out, b"123")
os.write(out, b"1")
"#;

#[test]
fn regions_count_when_traced_and_do_nothing_otherwise() {
    let sandbox = Sandbox::new();
    sandbox.write("job.py", WITH_REGIONS);
    // With -S there is no pandas to import.
    with_package(["-S", "job.py"]).bare().inside(&sandbox).run();
    assert_eq!(sandbox.size("out.dat"), 100_004);
    with_package(["-S", "job.py"]).inside(&sandbox).run();
    let code = "import iotrace; logs = iotrace.load(path='out.dat')
print(logs.regions[['region', 'bytes_written']].values.tolist(), logs.sites.function[0], logs.sites.line[0])
print(logs.steps.writes[0], logs.findings.site[0], logs.activity.empty, round(logs.verdicts.share.sum(), 6))";
    let printed = with_package(["-c", code]).bare().inside(&sandbox).run().outcome.stdout;
    assert_eq!(
        printed,
        "[['outer', 100003], ['outer/inner', 100000]] fail 6\n20002 job.py:6 in fail True 1.0\n"
    );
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

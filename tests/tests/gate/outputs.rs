//! What `check` prints and writes.

use iotrace_tests::venv_program;

use crate::support::{Project, WRITE_OUT, work};

const MARKUP_NAME: &str = "<b>|`*a*`&[x](y)@me\x1b[m";

#[test]
fn all_formats_tell_the_same_and_names_stay_text() {
    let project = Project::of(&[WRITE_OUT, "write b.dat 90 10", "write gone.dat 9 9", "write same.dat 1 1"]);
    let project = project.adding("[[budget]]\nopens = 3");
    let markup = format!("write {MARKUP_NAME} 7 1");
    let steps =
        ["write out.dat 3200 4096", "write b.dat 9 100", &markup, "write same.dat 1 1", "write done 1 1"];
    let outcome = project.check(&work(&steps).run(), &["--junit", "io.xml", "--markdown", "io.md"]).exits(1);
    insta::assert_snapshot!("text", outcome.stdout);
    insta::assert_snapshot!("markdown", project.read("io.md"));

    let list_cases = "import xml.etree.ElementTree as tree\n\
        for case in tree.parse('io.xml').iter('testcase'): print([part.tag for part in case], case.get('name'))";
    insta::assert_snapshot!(
        "junit",
        project.tool(venv_program("python"), ["-c", list_cases]).succeeds().stdout
    );
}

#[test]
fn a_pass_is_one_line() {
    let outcome = Project::of(&[WRITE_OUT]).check(&work(&[WRITE_OUT]).run(), &[]).succeeds();
    assert_eq!(outcome.stdout, "PASSED  I/O is no worse: 1 group compared\n");
}

#[test]
fn junit_is_valid_xml_for_any_name() {
    let names = ["a\u{ffff}b", "c\u{fffe}\u{1}d", "e\u{202e}f", "]]>&\"'"];
    let job = work(&[]).args(names.map(|name| format!("write {name} 7 1"))).run();
    let project = Project::of(&[WRITE_OUT]);
    project.check(&job, &["--junit", "io.xml"]).exits(1);
    let list_cases = "import xml.etree.ElementTree as tree\n\
        for case in tree.parse('io.xml').iter('testcase'): print(case.get('name'))";
    let cases = project.tool(venv_program("python"), ["-c", list_cases]).succeeds().stdout;
    for escaped in [r"a\xef\xbf\xbfb", r"c\xef\xbf\xbe\x01d", r"e\xe2\x80\xaef", names[3]] {
        assert!(cases.contains(escaped), "no {escaped} in\n{cases}");
    }
}

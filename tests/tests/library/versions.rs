//! A program gets the version of each function that it was linked with.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use iotrace_tests::{Program, Sandbox, Traced, library_path, system_library};

const OLD: &str = "library/old-versions.cpp";

/// Before glibc 2.34, the others hold functions that we wrap.
pub(crate) const GLIBC: [&str; 5] =
    ["libc.so.6", "libpthread.so.0", "librt.so.1", "libdl.so.2", "libutil.so.1"];

/// The address of each function that `library` defines, by `NAME`, `NAME@OLD_VERSION` or `NAME@@CURRENT_VERSION`.
pub(crate) fn functions(library: &Path) -> BTreeMap<String, String> {
    let listing =
        Sandbox::new().tool("readelf", [Path::new("-W"), Path::new("--dyn-syms"), library]).succeeds();
    let function = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, address, _, "FUNC" | "IFUNC", .., section, name]
            if section != "UND" && !name.starts_with('(') =>
        {
            Some((name.to_owned(), address.to_owned()))
        }
        _ => None,
    };
    listing.stdout.lines().filter_map(function).collect()
}

/// Each `NAME@VERSION` of a wrapped name that is another function than the current version of that name.
fn old_functions(libraries: &[&str]) -> BTreeSet<String> {
    let (wrapped, mut old) = (functions(&library_path()), BTreeSet::new());
    for functions in libraries.iter().map(|library| functions(&system_library(library))) {
        let current: BTreeMap<_, _> = functions
            .iter()
            .filter_map(|(symbol, address)| Some((symbol.split_once("@@")?.0, address)))
            .collect();
        let is_old = |symbol: &str, address| {
            let name = symbol.split('@').next().unwrap();
            wrapped.contains_key(name) && current.get(name).is_some_and(|&current| current != address)
        };
        old.extend(
            functions.iter().filter(|(symbol, address)| is_old(symbol, *address)).map(|row| row.0.clone()),
        );
    }
    old
}

/// Says where a reference to an old version leads.
const REPORT: &str = r#"
#include "check.h"
#include <dlfcn.h>
static void report(const char *symbol, void *old, const char *name) {
    Dl_info of_old, of_current;
    void *current = dlsym(RTLD_DEFAULT, name);
    CHECK(dladdr(old, &of_old) && dladdr(current, &of_current));
    int is_handled = old != current && of_old.dli_fbase == of_current.dli_fbase;
    printf("%s %s\n", symbol, is_handled ? "has a wrapper of its own" : "is not handled");
}
"#;

#[test]
fn libc_has_no_old_function_without_a_wrapper_of_its_own() {
    let old = old_functions(&GLIBC);
    assert!(old.iter().any(|symbol| symbol.starts_with("quick_exit@")), "{old:?}");
    let (mut source, mut calls) = (String::from(REPORT), String::new());
    for (place, symbol) in old.iter().enumerate() {
        let name = symbol.split('@').next().unwrap();
        writeln!(source, "void old{place}(void); __asm__(\".symver old{place},{symbol}\");").unwrap();
        writeln!(calls, "report(\"{symbol}\", old{place}, \"{name}\");").unwrap();
    }
    let sandbox = Sandbox::new();
    let source = sandbox.write("old.c", format!("{source}int main(void) {{\n{calls}}}\n"));
    let job = Traced::program(source).flags(["-fPIE", "-pie", "-lrt", "-ldl", "-lutil"]).run();
    let expected: String = old.iter().map(|symbol| format!("{symbol} has a wrapper of its own\n")).collect();
    assert_eq!(job.outcome.stdout, expected, "mark its row of `wrap!` with [old_versions]");
}

/// `lists` is how many times the program calls `lio_listio`.
fn assert_as_when_bare(traced: Traced, lists: i64) {
    let (bare, job) = (traced.clone().bare().run_to_any_end(), traced.run_to_any_end());
    assert!(bare.outcome.stdout.ends_with("destroyed\n"), "{}", bare.outcome);
    job.outcome.assert_same_as(&bare.outcome);
    assert_eq!(job.file("list.dat").get("POSIX_BYTES_WRITTEN"), 5 * lists);
}

#[test]
fn libc_functions_keep_their_old_behaviour_and_are_counted() {
    for linking in ["-Wl,-z,lazy", "-Wl,-z,now,-z,relro", "-fno-plt", "-fno-pie -no-pie"] {
        eprintln!("with {linking}");
        assert_as_when_bare(Traced::program(OLD).flags(["-lrt"]).flags(linking.split(' ')), 1);
    }
}

#[test]
fn libc_functions_are_old_for_a_plug_in_and_current_for_its_host() {
    let plugin = Program::new(OLD).flags(["-DPLUGIN", "-lrt"]).shared().build();
    assert_as_when_bare(Traced::program(OLD).flags(["-DHOST", "-lrt", "-ldl"]).arg(plugin), 2);
}

/// The case `libaio-old-version` calls it.
#[test]
fn the_asynchronous_libraries_have_one_old_function() {
    assert_eq!(old_functions(&["libaio.so", "liburing.so"]), ["io_getevents@LIBAIO_0.1".to_owned()].into());
}

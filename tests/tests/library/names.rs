//! The name of a record leads to the file that the kernel opened.

use std::collections::BTreeMap;

use iotrace_tests::Traced;

#[test]
fn names_resolve_as_the_kernel_resolves_them() {
    let job = Traced::program("library/names.c").run();
    let mut logged = BTreeMap::new();
    for (name, bytes) in job.file("f").by_name("POSIX_BYTES_WRITTEN") {
        let file = name.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", name.display()));
        *logged.entry(file).or_default() += bytes;
    }
    let on_disk = ["f", "a/f", "a/b/f", "new/f"].map(|name| (job.path(name), job.size(name)));
    assert_eq!(logged, BTreeMap::from(on_disk));
}

//! For every file, our POSIX and stdio bytes together equal the bytes of the system calls.

use std::collections::BTreeMap;
use std::path::PathBuf;

use iotrace_tests::{Program, Sandbox, repository};

use super::kernel::{Bytes, bytes_by_file, watched};
use super::{with_hdf5, with_text};

#[track_caller]
fn assert_exact(sandbox: &Sandbox, line: &str) {
    let job = watched(line).inside(sandbox).run();
    let (files, mut ours) = (job.file("*"), BTreeMap::<PathBuf, Bytes>::new());
    for layer in ["POSIX", "STDIO"] {
        for (file, bytes) in files.by_name(format!("{layer}_BYTES_READ").as_str()) {
            ours.entry(file).or_default().read += bytes;
        }
        for (file, bytes) in files.by_name(format!("{layer}_BYTES_WRITTEN").as_str()) {
            ours.entry(file).or_default().written += bytes;
        }
    }
    ours.retain(|file, bytes| file.starts_with(job.work_dir()) && *bytes != Bytes::default());
    let kernel = bytes_by_file(&job);
    assert!(!kernel.is_empty(), "strace saw no I/O");
    assert_eq!(ours, kernel, "ours are on the left, the kernel's on the right");
}

macro_rules! exact {
    ($($name:ident($inputs:ident): $line:literal,)*) => {
        $(#[test]
        fn $name() {
            assert_exact(&$inputs(), $line);
        })*

        #[test]
        fn every_line_is_in_the_docs() {
            let docs = std::fs::read_to_string(repository().join("docs/coverage.md")).unwrap();
            for line in [$($line),*] {
                assert!(docs.contains(&line.replace('|', "\\|")), "docs/coverage.md lacks `{line}`");
            }
        }
    };
}

exact! {
    awk(with_text): "gawk '{ print $2 > \"out.txt\" }' in.txt",
    base64(with_text): "base64 in.txt > out.txt",
    bash(with_text): "bash -c 'mapfile lines < in.txt; printf %s \"${lines[@]::500}\" > out.txt'",
    cat(with_text): "cat in.txt in.txt > out.txt",
    cp(with_text): "cp --reflink=never in.txt out.txt",
    cmp(with_text): "cp in.txt copy.txt; cmp in.txt copy.txt",
    cut(with_text): "cut -d ' ' -f 2 in.txt > out.txt",
    dd(with_text): "dd if=in.txt of=out.txt bs=1000",
    grep(with_text): "grep 7 in.txt > out.txt",
    gzip(with_text): "gzip -k in.txt; gzip -dc in.txt.gz > out.txt",
    head_and_tail(with_text): "head -n 5000 in.txt > head.txt; tail -n 5000 in.txt > tail.txt",
    paste(with_text): "paste in.txt in.txt > out.txt",
    perl(with_text): "perl -pe s/1/one/ in.txt > out.txt",
    python_files(with_text): "/usr/bin/python3 -c 'open(\"out.txt\", \"w\").write(open(\"in.txt\").read())'",
    python_shutil(with_text): "/usr/bin/python3 -c 'import shutil; shutil.copy(\"in.txt\", \"out.txt\")'",
    sed(with_text): "sed s/1/one/ in.txt > out.txt",
    sed_in_place(with_text): "sed -i s/1/one/ in.txt",
    sha256sum(with_text): "sha256sum in.txt > out.txt",
    shell_redirects(with_text): "read line < in.txt; echo $line > out.txt; echo more >> out.txt",
    sort(with_text): "sort -n -S 200K -T . -o out.txt in.txt",
    split(with_text): "split -l 3000 in.txt",
    sqlite3(with_text): "sqlite3 out.db 'create table t(line)' '.import in.txt t' 'select count(*) from t'",
    tar(with_text): "tar -cf out.tar in.txt; mkdir x; tar -xf out.tar -C x",
    tee(with_text): "cat in.txt | tee a.txt b.txt > c.txt",
    tr(with_text): "tr 1 2 < in.txt > out.txt",
    uniq(with_text): "uniq -c in.txt out.txt",
    wc(with_text): "wc in.txt > out.txt",
    xz(with_text): "xz -1 -k in.txt",
    h5copy(with_hdf5): "h5copy -i in.h5 -o out.h5 -s grid -d copy",
    h5diff(with_hdf5): "cp in.h5 copy.h5; h5diff in.h5 copy.h5",
    h5dump(with_hdf5): "h5dump -d grid -b -o out.dat in.h5 > out.txt",
    h5ls(with_hdf5): "h5ls -v in.h5 > out.txt",
    h5repack(with_hdf5): "h5repack -f GZIP=1 in.h5 out.h5",
}

#[test]
fn cxx_streams() {
    assert_exact(
        &with_text(),
        &format!("'{}' > cout.txt", Program::new("library/streams.cpp").build().display()),
    );
}

#[test]
fn gfortran() {
    assert_exact(&Sandbox::new(), &format!("'{}'", Program::new("library/records.f90").build().display()));
}

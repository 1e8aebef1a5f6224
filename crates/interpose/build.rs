//! Link flags of the library.

use std::env;
use std::os::unix::fs::symlink;
use std::path::Path;

const SONAME: &str = concat!("libiotrace.so.", env!("CARGO_PKG_VERSION_MAJOR"));
const FORWARDED: &str = "Backtrace GetCFA GetIPInfo GetLanguageSpecificData GetRegionStart GetTextRelBase \
                         GetDataRelBase SetGR SetIP Resume";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,{SONAME}");
    // A program that is linked in the build folder looks for that name there. Without the link, which
    // `iotrace config` makes too, only such a program is affected.
    let out = env::var_os("OUT_DIR").unwrap_or_default();
    if let Some(build) = Path::new(&out).ancestors().find(|folder| folder.ends_with("build")) {
        let _ = symlink("libiotrace.so", build.with_file_name(SONAME));
    }
    // Exit and fork handlers and threads' slots must outlive a `dlclose`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    // See src/sys/unwind.rs.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap=rust_eh_personality");
    for name in FORWARDED.split_whitespace() {
        println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap=_Unwind_{name}");
    }
    // One wrapper that calls another means its own, not that of a tool that was preloaded before us.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic-functions");
}

//! Link flags of the library.

fn main() {
    // Exit and fork handlers and threads' slots must outlive a `dlclose`.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    // One wrapper that calls another means its own, not that of a tool that was preloaded before us.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic-functions");
}

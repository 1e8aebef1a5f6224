//! The README and every page of `docs/` say what the product does.

mod commands;
mod exempt;
mod links;
mod names;
mod page;
mod stage;

/// Fails the test with every fault, so that one run shows all that must be mended.
#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

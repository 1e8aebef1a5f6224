//! Writes a file without a buffer.

use std::io::Write;

fn main() {
    let mut file = std::fs::File::create("out.dat").unwrap();
    for step in 0..20_000 {
        writeln!(file, "{step}").unwrap(); // site: out.dat
    }
}

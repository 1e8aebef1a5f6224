//! The reference page of the rules, which is `docs/rules.md`.

use std::io::{self, Write};

use askama::Template;
use iotrace_analysis::diagnosis::{GENERAL_THRESHOLDS, RULES, Rule, Threshold};

#[derive(Template)]
#[template(path = "rules.md")]
struct Reference {
    general: &'static [Threshold],
    rules: &'static [Rule],
}

pub fn markdown(out: &mut dyn Write) -> io::Result<()> {
    Reference { general: GENERAL_THRESHOLDS, rules: RULES }.write_into(out)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_docs_are_current() {
        let mut page = Vec::new();
        super::markdown(&mut page).unwrap();
        let committed = include_bytes!("../../../docs/rules.md");
        assert!(page == committed, "run: iotrace diagnose --rules > docs/rules.md");
    }
}

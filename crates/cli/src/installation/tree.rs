//! The full installed tree. No file in it holds the prefix, so it can be moved or packed.

use std::fs;
use std::path::Path;

use anyhow::Context;
use clap_complete::Shell;

use super::{EXECUTABLE, READABLE, library, link, place};

const VERSION: &str = env!("CARGO_PKG_VERSION");

const TEMPLATES: &[(&str, &str)] = &[
    ("lib/pkgconfig/iotrace.pc", include_str!("../../share/iotrace.pc")),
    ("lib/cmake/iotrace/iotrace-config.cmake", include_str!("../../share/iotrace-config.cmake")),
    (
        "lib/cmake/iotrace/iotrace-config-version.cmake",
        include_str!("../../share/iotrace-config-version.cmake"),
    ),
    (
        concat!("share/modulefiles/iotrace/", env!("CARGO_PKG_VERSION")),
        include_str!("../../share/modulefile"),
    ),
    ("share/doc/iotrace/LICENSE-APACHE", include_str!("../../../../LICENSE-APACHE")),
    ("share/doc/iotrace/LICENSE-MIT", include_str!("../../../../LICENSE-MIT")),
];

const SCRIPTS: &[(&str, &str)] = &[
    ("share/iotrace/slurm/prolog", include_str!("../../share/slurm/prolog")),
    ("share/iotrace/slurm/task-prolog", include_str!("../../share/slurm/task-prolog")),
    ("share/iotrace/slurm/epilog", include_str!("../../share/slurm/epilog")),
];

const COMPLETIONS: &[(&str, Shell)] = &[
    ("share/bash-completion/completions/iotrace", Shell::Bash),
    ("share/fish/vendor_completions.d/iotrace.fish", Shell::Fish),
    ("share/zsh/site-functions/_iotrace", Shell::Zsh),
];

/// Installs this binary, which `command` describes, and all that goes with it. Other files are left alone.
pub(crate) fn lay_out(prefix: &Path, mut command: clap::Command) -> anyhow::Result<()> {
    let binary = fs::read("/proc/self/exe").context("can't read this program")?;
    library::lay_out(&prefix.join("lib"), &library::contents()?)?;
    link::lay_out(&prefix.join("lib"))?;
    for (name, template) in TEMPLATES {
        place(&prefix.join(name), template.replace("@VERSION@", VERSION).as_bytes(), READABLE)?;
    }
    for (name, text) in link::INCLUDES {
        place(&prefix.join("include").join(name), text.as_bytes(), READABLE)?;
    }
    for (name, script) in SCRIPTS {
        place(&prefix.join(name), script.as_bytes(), EXECUTABLE)?;
    }
    for &(name, shell) in COMPLETIONS {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, "iotrace", &mut script);
        place(&prefix.join(name), &script, READABLE)?;
    }
    let subcommands =
        command.get_subcommands().filter(|each| !each.is_hide_set() && each.get_name() != "help");
    for described in subcommands.chain([&command]) {
        let (manual, mut page) =
            (clap_mangen::Man::new(described.clone()).source(format!("iotrace {VERSION}")), Vec::new());
        manual.render(&mut page)?;
        place(&prefix.join("share/man/man1").join(manual.get_filename()), &page, READABLE)?;
    }
    // Last, so that a binary is never found without its library.
    place(&prefix.join("bin/iotrace"), &binary, EXECUTABLE)
}

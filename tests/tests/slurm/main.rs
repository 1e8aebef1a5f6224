//! The recipe of `docs/sites.md`, with the installed prologs and epilog.

mod as_root;
mod task_prolog;

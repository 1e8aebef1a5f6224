//! The report, in real browsers. A browser takes seconds to start, so each goes through all scenes in one test.

mod comparison;
mod files;
mod filters;
mod logs;
mod media;
mod ranks;
mod real_jobs;
mod sites;
mod size;
mod steps;

use std::panic::{self, AssertUnwindSafe};

use iotrace_tests::Sandbox;

use crate::browser::{Browser, Chromium, Firefox};

const WIDE: u32 = 1280;

const SCENES: &[fn(&mut dyn Browser)] = &[
    files::a_member_that_stands_out_has_a_row_and_its_series_opens,
    files::names_stay_text_and_figures_sort_by_value,
    size::a_page_of_512_ranks_and_100_000_files_is_under_2_mb_and_finds_each,
    ranks::a_shared_file_of_darshans_is_not_shared_out,
    ranks::a_trace_gives_ranks_over_time_on_the_jobs_clock,
    ranks::keys_and_the_pointer_reach_exact_values,
    steps::a_scripts_files_show_who_wrote_read_and_deleted_them,
    steps::a_slow_checkpoint_stands_out,
    sites::a_finding_names_its_lines_and_the_flame_graph_zooms_and_searches,
    filters::the_figures_are_those_of_summary,
    filters::each_chart_follows_a_filter_or_says_that_it_cannot,
    comparison::findings_match_by_rule_and_subject,
    comparison::charts_share_scales_and_changes_sort_by_size,
    media::a_phone_shows_names_with_their_figures_and_readable_charts,
    media::a_printout_holds_all_rows_columns_and_fixes,
];

fn go_through_all_scenes(browser: &mut dyn Browser) {
    let fails = |scene: &&fn(&mut dyn Browser)| {
        let play = || {
            browser.set_width(WIDE);
            scene(browser);
            browser.assert_quiet_and_offline();
        };
        panic::catch_unwind(AssertUnwindSafe(play)).is_err()
    };
    assert_eq!(SCENES.iter().filter(fails).count(), 0, "scenes failed, as shown above");
}

#[test]
fn in_chromium() {
    go_through_all_scenes(&mut Chromium::start());
}

#[test]
fn in_firefox() {
    go_through_all_scenes(&mut Firefox::start());
}

/// Opens the page that `iotrace report` writes with these arguments.
#[track_caller]
fn open(page: &mut dyn Browser, sandbox: &Sandbox, arguments: &[&str]) {
    sandbox.cli([&["report", "-o", "page.html"], arguments].concat()).succeeds();
    page.open(&sandbox.path("page.html"));
}

/// The tips of the marks in the figure with this caption.
#[track_caller]
fn tips(page: &mut dyn Browser, caption: &str) -> Vec<String> {
    let selector = format!("{} [title]", figure(page, caption));
    serde_json::from_value(page.each(&selector, "(mark) => mark.title").into()).unwrap()
}

/// A selector for the figure with this caption.
#[track_caller]
fn figure(page: &mut dyn Browser, caption: &str) -> String {
    let captions = page.texts("figcaption");
    let index = captions.iter().position(|other| other == caption);
    let index = index.unwrap_or_else(|| panic!("no {caption:?} in {captions:?}"));
    page.evaluate(&format!("document.querySelectorAll('figure')[{index}].id = 'figure{index}'"));
    format!("#figure{index}")
}

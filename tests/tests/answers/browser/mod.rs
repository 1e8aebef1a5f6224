//! Real browsers, used as a reader uses them: by keys, the pointer and the printer.

mod chromium;
mod firefox;

use std::path::Path;
use std::time::Duration;

use iotrace_tests::{Sandbox, wait_until};
use serde_json::Value;

pub(crate) use chromium::Chromium;
pub(crate) use firefox::Firefox;

const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy)]
pub(crate) enum Key {
    Enter,
    Tab,
    Right,
    Down,
}

/// One tab. Each browser has the first eight methods in its own way.
pub(crate) trait Browser {
    fn navigate(&mut self, url: &str);
    fn evaluate(&mut self, expression: &str) -> Value;
    fn press(&mut self, key: Key);
    fn insert(&mut self, text: &str);
    fn move_pointer(&mut self, x: i64, y: i64);
    fn ask_for_width(&mut self, pixels: u32);
    /// The paper's width and height are in centimetres.
    fn pdf_in_base64(&mut self, paper: [f64; 2]) -> Value;
    /// Since the page was opened, nothing was thrown, and nothing was fetched but the page.
    fn assert_quiet_and_offline(&mut self);

    fn open(&mut self, page: &Path) {
        self.evaluate("document.documentElement.id = 'before'");
        self.navigate(&format!("file://{}", page.display()));
        self.wait_for("document.documentElement?.id === '' && document.readyState === 'complete'");
    }

    #[track_caller]
    fn wait_for(&mut self, condition: &str) {
        wait_until(condition, || self.evaluate(condition) == true);
    }

    fn set_width(&mut self, pixels: u32) {
        self.ask_for_width(pixels);
        self.wait_for(&format!("innerWidth === {pixels}"));
    }

    /// What `function` makes of each element that matches.
    #[track_caller]
    fn each(&mut self, selector: &str, function: &str) -> Vec<Value> {
        let found = self.evaluate(&format!("[...document.querySelectorAll({selector:?})].map({function})"));
        found.as_array().expect("map gives an array").clone()
    }

    #[track_caller]
    fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.each(selector, "(found) => found.textContent").into())
            .expect("they are strings")
    }

    #[track_caller]
    fn assert_shows(&mut self, selector: &str, phrases: &[&str]) {
        let texts = self.texts(selector);
        for phrase in phrases {
            assert!(texts.iter().any(|text| text.contains(phrase)), "no {phrase:?} in {texts:?}");
        }
    }

    #[track_caller]
    fn click(&mut self, selector: &str) {
        self.evaluate(&format!("document.querySelector({selector:?}).click()"));
    }

    #[track_caller]
    fn focus(&mut self, selector: &str) {
        self.evaluate(&format!("document.querySelector({selector:?}).focus()"));
    }

    /// Replaces what is in an input.
    #[track_caller]
    fn type_into(&mut self, selector: &str, text: &str) {
        self.focus(selector);
        self.evaluate("document.activeElement.select()");
        self.insert(text);
    }

    /// Moves the pointer to a place in an element, given as shares of its width and height.
    #[track_caller]
    fn point_at(&mut self, selector: &str, [across, down]: [f64; 2]) {
        self.evaluate(&format!("document.querySelector({selector:?}).scrollIntoView({{ block: 'center' }})"));
        let place = format!(
            "(found) => {{ const box = found.getBoundingClientRect(); \
             return [box.left + {across} * box.width, box.top + {down} * box.height].map(Math.round) }}"
        );
        let [x, y] = serde_json::from_value(self.each(selector, &place).remove(0)).expect("they are whole");
        self.move_pointer(x, y);
    }

    /// The text of the printed page as it is laid out, with single spaces.
    fn printout(&mut self, paper: [f64; 2]) -> String {
        let sandbox = Sandbox::new();
        sandbox.write("pdf", self.pdf_in_base64(paper).as_str().expect("it is text"));
        let text = sandbox.tool("sh", ["-c", "base64 -d pdf | pdftotext -layout - -"]).succeeds().stdout;
        Vec::from_iter(text.split_whitespace()).join(" ")
    }
}

//! Headless Firefox, driven through its Marionette port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::{env, fs, thread};

use iotrace_tests::{Sandbox, wait_until};
use serde_json::{Value, json};

use super::{Browser, Key, PATIENCE};

/// Any free port; no look-up of any host; and the style sheet below.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("toolkit.legacyUserProfileCustomizations.stylesheets", true);
"#;
/// Lets the window be as narrow as a phone.
const WINDOW_STYLE: &str = ":root, body { min-width: 0 !important } #navigator-toolbox { display: none }";

/// One tab, in a browser that ends with it.
pub(crate) struct Firefox {
    process: Child,
    connection: Option<BufReader<TcpStream>>,
    _profile: Sandbox,
}

impl Firefox {
    /// `IOTRACE_TEST_FIREFOX` names the program, if it is not `firefox`.
    pub(crate) fn start() -> Self {
        let profile = Sandbox::new();
        profile.write("user.js", PREFERENCES);
        profile.write("chrome/userChrome.css", WINDOW_STYLE);
        let process = profile
            .command(env::var_os("IOTRACE_TEST_FIREFOX").unwrap_or("firefox".into()))
            .args(["--headless", "--marionette", "--no-remote", "--profile"])
            .arg(profile.work_dir())
            .env("HOME", profile.work_dir())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("Firefox is installed");
        let port_file = profile.path("MarionetteActivePort");
        let mut browser = Self { process, connection: None, _profile: profile };
        let port = || fs::read_to_string(&port_file).ok()?.trim().parse::<u16>().ok();
        wait_until("Firefox listens", || port().is_some());
        let stream = TcpStream::connect(("127.0.0.1", port().unwrap())).expect("Firefox listens");
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        browser.connection = Some(BufReader::new(stream));
        browser.receive();
        browser.call("WebDriver:NewSession", json!({}));
        browser
    }

    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Value {
        let (connection, mut length) = (self.connection.as_mut().unwrap(), Vec::new());
        connection.read_until(b':', &mut length).expect("Firefox answers");
        let length =
            String::from_utf8_lossy(&length).trim_end_matches(':').parse().expect("Firefox is running");
        serde_json::from_reader(connection.take(length)).expect("it is JSON")
    }

    #[track_caller]
    fn call(&mut self, command: &str, parameters: Value) -> Value {
        let message = json!([0, 1, command, parameters]).to_string();
        let stream = self.connection.as_mut().unwrap().get_mut();
        stream.write_all(format!("{}:{message}", message.len()).as_bytes()).expect("Firefox is running");
        let mut reply = self.receive();
        assert!(reply[2].is_null(), "{message}: {reply:#}");
        reply[3]["value"].take()
    }

    fn perform(&mut self, device: &str, actions: Vec<Value>) {
        self.call(
            "WebDriver:PerformActions",
            json!({"actions": [{"type": device, "id": device, "actions": actions}]}),
        );
    }
}

impl Browser for Firefox {
    fn navigate(&mut self, url: &str) {
        self.call("WebDriver:Navigate", json!({"url": url}));
        self.evaluate("window.thrown = [], addEventListener('error', (event) => thrown.push(event.message))");
    }

    #[track_caller]
    fn evaluate(&mut self, expression: &str) -> Value {
        self.call("WebDriver:ExecuteScript", json!({"script": format!("return ({expression})"), "args": []}))
    }

    fn press(&mut self, key: Key) {
        // WebDriver spells keys with characters for private use.
        self.insert(match key {
            Key::Enter => "\u{e006}",
            Key::Tab => "\u{e004}",
            Key::Right => "\u{e014}",
            Key::Down => "\u{e015}",
        });
    }

    fn insert(&mut self, text: &str) {
        let stroke = |key: char| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key}));
        self.perform("key", text.chars().flat_map(stroke).collect());
    }

    fn move_pointer(&mut self, x: i64, y: i64) {
        self.perform("pointer", vec![json!({"type": "pointerMove", "x": x, "y": y})]);
    }

    fn ask_for_width(&mut self, pixels: u32) {
        self.call("WebDriver:SetWindowRect", json!({"width": pixels, "height": 800}));
    }

    fn pdf_in_base64(&mut self, [width, height]: [f64; 2]) -> Value {
        self.call(
            "WebDriver:Print",
            json!({"page": {"width": width, "height": height}, "shrinkToFit": false}),
        )
    }

    #[track_caller]
    fn assert_quiet_and_offline(&mut self) {
        let fetched = "performance.getEntriesByType('resource').map((entry) => entry.name)";
        assert_eq!(self.evaluate(&format!("[...thrown, ...{fetched}]")), json!([]));
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        // Quitting ends its helper processes too, before their profile is removed.
        if thread::panicking() {
            let _ = self.process.kill();
        } else {
            self.call("Marionette:Quit", json!({"flags": ["eForceQuit"]}));
        }
        let _ = self.process.wait();
    }
}

//! Headless Chromium, driven through its DevTools pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::{env, thread};

use iotrace_tests::Sandbox;
use serde_json::{Value, json};

use super::{Browser, Key, PATIENCE};

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --remote-debugging-pipe";

/// One tab, in a browser that ends with it.
pub(crate) struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    events: Vec<Value>,
    session: Value,
    last_id: u64,
    _profile: Sandbox,
}

impl Chromium {
    /// `IOTRACE_TEST_CHROMIUM` names the program, if it is not `chromium`.
    pub(crate) fn start() -> Self {
        let profile = Sandbox::new();
        let mut process = profile
            .command("sh")
            // Chromium reads commands from descriptor 3 and answers on 4.
            .args(["-c", "exec \"$@\" 3<&0 4>&1 >/dev/null 2>&1", "sh"])
            .arg(env::var_os("IOTRACE_TEST_CHROMIUM").unwrap_or("chromium".into()))
            .args(FLAGS.split_whitespace())
            .arg(format!("--user-data-dir={}", profile.work_dir().display()))
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("sh starts");
        let (sender, messages) = mpsc::channel();
        let answers = BufReader::new(process.stdout.take().unwrap()).split(0).map_while(Result::ok);
        thread::spawn(move || {
            answers
                .map_while(|text| serde_json::from_slice(&text).ok())
                .try_for_each(|message| sender.send(message))
        });
        let mut browser = Self {
            process,
            messages,
            events: Vec::new(),
            session: Value::Null,
            last_id: 0,
            _profile: profile,
        };

        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached =
            browser.call("Target.attachToTarget", json!({"targetId": tab["targetId"], "flatten": true}));
        browser.session = attached["sessionId"].clone();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    /// `light` or `dark`.
    pub(crate) fn prefer(&mut self, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.call("Emulation.setEmulatedMedia", json!({"features": features}));
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if !self.session.is_null() {
            command["sessionId"] = self.session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{command}\0")
            .expect("Chromium is installed and running");
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("Chromium is installed and answers");
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].clone();
            }
            self.events.push(message);
        }
    }
}

impl Browser for Chromium {
    fn navigate(&mut self, url: &str) {
        self.events.clear();
        self.call("Page.navigate", json!({"url": url}));
    }

    #[track_caller]
    fn evaluate(&mut self, expression: &str) -> Value {
        let reply = self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply:#}");
        reply["result"]["value"].clone()
    }

    fn press(&mut self, key: Key) {
        let (name, code, text) = match key {
            Key::Enter => ("Enter", 13, "\r"),
            Key::Tab => ("Tab", 9, ""),
            Key::Right => ("ArrowRight", 39, ""),
            Key::Down => ("ArrowDown", 40, ""),
        };
        for (kind, text) in [("keyDown", text), ("keyUp", "")] {
            let event = json!({"type": kind, "key": name, "windowsVirtualKeyCode": code, "text": text});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    fn insert(&mut self, text: &str) {
        self.call("Input.insertText", json!({"text": text}));
    }

    fn move_pointer(&mut self, x: i64, y: i64) {
        self.call("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": x, "y": y}));
    }

    fn ask_for_width(&mut self, pixels: u32) {
        let screen = json!({"width": pixels, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
    }

    fn pdf_in_base64(&mut self, [width, height]: [f64; 2]) -> Value {
        self.call("Page.printToPDF", json!({"paperWidth": width / 2.54, "paperHeight": height / 2.54}))["data"].take()
    }

    #[track_caller]
    fn assert_quiet_and_offline(&mut self) {
        self.evaluate("0");
        let of = |method: &'static str| self.events.iter().filter(move |event| event["method"] == method);
        let noise = ["Log.entryAdded", "Runtime.exceptionThrown", "Runtime.consoleAPICalled"]
            .into_iter()
            .flat_map(of);
        assert_eq!(noise.collect::<Vec<_>>(), [&Value::Null; 0]);
        let urls =
            of("Network.requestWillBeSent").filter_map(|event| event["params"]["request"]["url"].as_str());
        let urls: Vec<_> = urls.filter(|url| !url.starts_with("data:")).collect();
        assert!(matches!(urls[..], [page] if page.starts_with("file:")), "{urls:?}");
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // It quits when its pipe closes, which `wait` sees to. One that has stopped answering is killed.
        if thread::panicking() {
            let _ = self.process.kill();
        }
        let _ = self.process.wait();
    }
}

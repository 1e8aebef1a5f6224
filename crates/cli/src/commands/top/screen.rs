//! The interactive view.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use iotrace_analysis::activity::{Activity, Order};
use iotrace_analysis::units::counted;
use iotrace_render::activity::{Window, tables};
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Stylize;
use ratatui::text::{Line, Text};
use ratatui::{DefaultTerminal, Frame};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::ORDERS;
use super::watch::Watch;

/// How soon a signal is noticed.
const TICK: Duration = Duration::from_millis(200);

struct Screen {
    watch: Watch,
    activity: Activity,
    order: Order,
    filter: String,
    typing: bool,
    /// Set by a key or by a signal, after which the terminal must be restored too.
    done: Arc<AtomicBool>,
}

pub(super) fn show(watch: Watch, interval: Duration, order: Order) -> anyhow::Result<()> {
    let done = Arc::default();
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&done))?;
    }
    let mut screen =
        Screen { watch, activity: Activity::default(), order, filter: String::new(), typing: false, done };
    let result = screen.run(&mut ratatui::try_init()?, interval);
    ratatui::restore();
    result
}

impl Screen {
    fn run(&mut self, terminal: &mut DefaultTerminal, interval: Duration) -> anyhow::Result<()> {
        let (mut next_look, mut stale) = (Instant::now(), true);
        while !self.done.load(Relaxed) {
            if Instant::now() >= next_look {
                self.activity = self.watch.look()?;
                (next_look, stale) = (Instant::now() + interval, true);
            }
            if std::mem::take(&mut stale) {
                self.activity.sort(self.order);
                terminal.draw(|frame| self.draw(frame))?;
            }
            if event::poll(next_look.saturating_duration_since(Instant::now()).min(TICK))? {
                if let Event::Key(key) = event::read()? {
                    self.press(key);
                }
                stale = true;
            }
        }
        Ok(())
    }

    fn press(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Char('c') if key.modifiers.contains(KeyModifiers::CONTROL) => {
                self.done.store(true, Relaxed)
            }
            KeyCode::Esc => (self.filter, self.typing) = (String::new(), false),
            KeyCode::Enter => self.typing = false,
            KeyCode::Backspace if self.typing => {
                self.filter.pop();
            }
            KeyCode::Char(typed) if self.typing => self.filter.push(typed),
            KeyCode::Char('/') => self.typing = true,
            KeyCode::Char('q') => self.done.store(true, Relaxed),
            KeyCode::Char(typed) => {
                self.order = ORDERS
                    .into_iter()
                    .find(|&(.., key)| key == typed)
                    .map_or(self.order, |(order, ..)| order);
            }
            _ => {}
        }
    }

    fn draw(&self, frame: &mut Frame) {
        let [title, body, keys] =
            Layout::vertical([Constraint::Length(2), Constraint::Fill(1), Constraint::Length(1)])
                .areas(frame.area());
        let window = Window { width: body.width.into(), height: body.height.into(), filter: &self.filter };
        let mut lines = Vec::new();
        for table in tables(&self.activity, window) {
            let mut rows = table.plain_lines().map(Line::from);
            lines.extend(rows.next().map(Stylize::bold).into_iter().chain(rows));
            lines.push(Line::default());
        }
        if lines.is_empty() {
            lines.push(if self.activity.processes.is_empty() {
                self.watch.why_empty().into()
            } else {
                "no row matches the filter".into()
            });
        }
        frame.render_widget(Line::from(self.title()).bold(), title);
        frame.render_widget(Text::from(lines), body);
        frame.render_widget(Line::from(self.keys()).reversed(), keys);
    }

    fn title(&self) -> String {
        let Activity { processes, files, blocked } = &self.activity;
        let counts = [(processes.len(), "process"), (files.len(), "file"), (blocked.len(), "blocked call")];
        let order =
            ORDERS.into_iter().find(|&(order, ..)| order == self.order).map_or("", |(_, name, _)| name);
        let filter =
            if self.filter.is_empty() { String::new() } else { format!("; filter: {}", self.filter) };
        format!(
            "iotrace top: {}; sorted by {order}{filter}",
            counts.map(|(count, noun)| counted(count as i64, noun)).join(", ")
        )
    }

    fn keys(&self) -> String {
        if self.typing {
            return format!("/{}_   Enter keeps the filter, Esc clears it", self.filter);
        }
        format!(
            "sort: {}   / filter   q quit",
            ORDERS.map(|(_, name, key)| format!("{key} {name}")).join("  ")
        )
    }
}

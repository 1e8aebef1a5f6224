//! Puts a baseline's values into a TOML document, touching as few lines as it can.

use iotrace_logfmt::UntracedProgram;
use toml_edit::{Array, Decor, DocumentMut, Item, Table, TableLike, Value};

use super::fields::is_same_word;
use super::{ANY, FORMAT, UNMEASURED};
use crate::gate::baseline::{Baseline, Expected, Range, Stated};
use crate::layers::layer_key;
use crate::profile::{FilePattern, Metric};
use crate::{Measure, quantity};

/// `old` is what the document says now.
pub(super) fn update(document: &mut DocumentMut, old: &Baseline, new: &Baseline) {
    let root = document.as_table_mut();
    let (before, job) = (old.job.clone().unwrap_or_default(), new.job.clone().unwrap_or_default());
    set(root, "format", if new.has_first_format { 1 } else { FORMAT }.into());
    let table = section(root, "job", false);
    if let Some(ranks) = job.ranks.filter(|_| old.job.is_none() || before.ranks.is_some()) {
        set(table, "ranks", i64::from(ranks).into());
    }
    if job.exit_status != before.exit_status {
        set(table, "exit_status", i64::from(job.exit_status).into());
    }
    // Few bytes are allowed for anyway, and differ from run to run.
    if job.unseen_bytes.abs_diff(before.unseen_bytes) >= UntracedProgram::NOTABLE_BYTES as u64 / 2 {
        set(table, "unseen_bytes", quantity::write(job.unseen_bytes as f64, Measure::Bytes));
    }
    if job.untraced != before.untraced {
        set(table, "untraced", Array::from_iter(&job.untraced).into());
    }
    // Files come before datasets in a new document.
    section(root, "file", true);

    for (pattern, expected) in &new.patterns {
        let table = section(named(root, pattern), layer_key(pattern.layer), false);
        write_values(table, pattern, old.patterns.get(pattern), expected);
    }
    let mut orphans = String::new();
    for (pattern, _) in
        old.patterns.iter().filter(|(pattern, old)| !old.optional && !new.patterns.contains_key(pattern))
    {
        let table = named(root, pattern);
        if let Some(Item::Table(removed)) = table.remove(&spelling(table, layer_key(pattern.layer))) {
            orphans += &orphaned_comments(pattern, &removed);
        }
    }
    for kind in ["file", "dataset"] {
        // Tables from the source keep their position, so this only says where new ones go.
        let names = section(root, kind, true);
        names.sort_values();
        names
            .iter_mut()
            .filter_map(|(_, layers)| layers.as_table_like_mut())
            .for_each(TableLike::sort_values);
    }
    document.set_trailing(document.trailing().as_str().unwrap_or_default().to_owned() + &orphans);
}

fn write_values(table: &mut dyn TableLike, pattern: &FilePattern, old: Option<&Expected>, new: &Expected) {
    if new.optional && !old.is_some_and(|old| old.optional) {
        set(table, "optional", true.into());
    }
    for metric in Metric::of(pattern.layer).filter(|metric| metric.is_recorded()) {
        let neutral = Stated::Range(Range::only(metric.neutral()));
        let stated = |expected: &Expected| expected.values.get(&metric).copied().unwrap_or(neutral);
        let (before, now) = (old.map_or(neutral, stated), stated(new));
        let stays = match (before, now) {
            (Stated::Any, _) => true,
            // A range was learnt from several runs, or typed. One more run inside it is no news.
            (Stated::Range(before), Stated::Range(now)) => before.low <= now.low && now.high <= before.high,
            _ => before == now,
        };
        if !stays {
            set(table, metric.key(), value(now, metric));
        }
    }
}

fn value(stated: Stated, metric: Metric) -> Value {
    let write = |amount| quantity::write(amount, metric.measure());
    match stated {
        Stated::Range(Range { low, high }) if low == high => write(low),
        Stated::Range(Range { low, high }) => Array::from_iter([write(low), write(high)]).into(),
        Stated::Any => ANY.into(),
        Stated::Unmeasured => UNMEASURED.into(),
    }
}

/// Keeps the comments around an existing value, and the spelling of its key.
fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    let item = table.entry(&spelling(table, key)).or_insert(Item::None);
    *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
    *item = value.into();
}

fn spelling(table: &dyn TableLike, key: &str) -> String {
    table.iter().map(|(known, _)| known).find(|known| is_same_word(known, key)).unwrap_or(key).to_owned()
}

/// The table of a pattern's layers.
fn named<'a>(root: &'a mut Table, pattern: &FilePattern) -> &'a mut dyn TableLike {
    child(section(root, if pattern.is_dataset() { "dataset" } else { "file" }, true), &pattern.name, true)
}

fn section<'a>(parent: &'a mut dyn TableLike, key: &str, implicit: bool) -> &'a mut dyn TableLike {
    let key = spelling(parent, key);
    child(parent, &key, implicit)
}

fn child<'a>(parent: &'a mut dyn TableLike, key: &str, implicit: bool) -> &'a mut dyn TableLike {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(implicit);
        parent.insert(key, table.into());
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).expect("the reader accepts only a table here")
}

/// The comments in and above a table that goes, for the end of the file.
fn orphaned_comments(pattern: &FilePattern, table: &Table) -> String {
    let mut decors: Vec<&Decor> = vec![table.decor()];
    for (key, item) in table {
        decors.extend(
            table.key(key).map(|key| key.leaf_decor()).into_iter().chain(item.as_value().map(Value::decor)),
        );
    }
    let texts =
        decors.iter().flat_map(|decor| [decor.prefix(), decor.suffix()]).filter_map(|raw| raw?.as_str());
    let comments: Vec<_> =
        texts.flat_map(str::lines).map(str::trim).filter(|line| !line.is_empty()).collect();
    if comments.is_empty() {
        return String::new();
    }
    format!(
        "\n# From {} ({}), which is gone:\n{}\n",
        pattern.name,
        layer_key(pattern.layer),
        comments.join("\n")
    )
}

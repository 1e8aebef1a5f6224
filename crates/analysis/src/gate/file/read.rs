//! From a TOML document to a baseline.

use iotrace_counters::{Layer, Text};
use toml_edit::{Table, Value};

use super::fields::{Field, Lines, fields, is_same_word, refuse_repeats};
use super::{ANY, FORMAT, FileError, UNMEASURED, read_rules};
use crate::gate::baseline::{Baseline, Expected, Range, Stated};
use crate::gate::conditions::RunConditions;
use crate::layers::layer_key;
use crate::profile::{FilePattern, Metric};
use crate::{Measure, quantity};

pub(super) fn baseline(root: &Table, lines: &Lines) -> Result<Baseline, FileError> {
    let fields = fields(root, lines);
    // First, since a newer file's other keys would only mislead.
    let formats = fields.iter().filter(|field| is_same_word(field.key, "format")).map(format);
    let format = formats.collect::<Result<Vec<_>, _>>()?.pop();
    let mut baseline = Baseline::default();
    for field in &fields {
        match field.key_among(&["format", "job", "file", "dataset", "ignore", "tolerance", "budget"])? {
            "job" => baseline.job = Some(conditions(field)?),
            kind @ ("file" | "dataset") => patterns(field, kind == "dataset", &mut baseline)?,
            "ignore" => baseline.rules.ignores.extend(read_rules::ignores(field)?),
            "tolerance" => baseline.rules.tolerances.extend(read_rules::tolerances(field)?),
            "budget" => baseline.rules.budgets.extend(read_rules::budgets(field)?),
            _ => {}
        }
    }
    if !baseline.patterns.is_empty() {
        baseline.job.get_or_insert_default();
    }
    // Without a format, budgets are held to all that is counted today, and tables to what their writer can have known.
    baseline.has_first_format = format.map_or(!baseline.patterns.is_empty(), |format| format == 1);
    Ok(baseline)
}

fn format(field: &Field) -> Result<i64, FileError> {
    match field.integer()? {
        known @ 1..=FORMAT => Ok(known),
        ..=0 => Err(field.bad_value(&FORMAT.to_string())),
        newer => Err(field.error(format!(
            "the baseline has format {newer}, and this iotrace reads up to {FORMAT}: use a newer iotrace"
        ))),
    }
}

fn conditions(table: &Field) -> Result<RunConditions, FileError> {
    let mut job = RunConditions::default();
    for field in table.named_fields()? {
        match field.key_among(&["ranks", "exit_status", "unseen_bytes", "untraced"])? {
            "ranks" if field.is_word(ANY) => {}
            "ranks" => job.ranks = Some(field.integer()?),
            "unseen_bytes" => job.unseen_bytes = amount(&field, Metric::BytesRead)? as i64,
            "untraced" => {
                job.untraced = field.texts("the names of programs")?.into_iter().map(str::to_owned).collect()
            }
            _ => job.exit_status = field.integer()?,
        }
    }
    Ok(job)
}

/// The layers of files, or of datasets.
fn layers(of_datasets: bool) -> impl Iterator<Item = Layer> {
    Layer::BUILT_IN.into_iter().filter(move |&layer| layer.has_members() == of_datasets)
}

fn patterns(table: &Field, of_datasets: bool, baseline: &mut Baseline) -> Result<(), FileError> {
    let keys: Vec<_> = layers(of_datasets).map(layer_key).collect();
    for name in table.named_fields()? {
        for field in name.named_fields()? {
            let key = field.word_among("layer", field.key, &keys)?;
            for layer in layers(of_datasets).filter(|&layer| layer_key(layer) == key) {
                let pattern = FilePattern { name: printable(name.key), layer };
                if baseline.patterns.insert(pattern, expected(&field, layer)?).is_some() {
                    return Err(field.error("this table is given twice".to_owned()));
                }
            }
        }
    }
    Ok(())
}

/// As a log's names are printed. Backslashes are escapes already.
fn printable(name: &str) -> String {
    let parts = name.split('\\').map(|part| Text::from(part).to_string());
    parts.collect::<Vec<_>>().join("\\")
}

fn expected(table: &Field, layer: Layer) -> Result<Expected, FileError> {
    let (mut expected, fields) = (Expected::default(), table.named_fields()?);
    for field in &fields {
        match metric_or_key(field, Metric::of(layer), &["optional", "tolerance"])? {
            Key::Metric(metric) => {
                expected.values.insert(metric, stated(field, metric)?);
            }
            Key::Other("optional") => expected.optional = field.flag()?,
            Key::Other(_) => expected.tolerance = Some(read_rules::tolerance(field, None)?),
        }
    }
    refuse_repeats(&fields)?;
    Ok(expected)
}

pub(super) enum Key {
    Metric(Metric),
    Other(&'static str),
}

pub(super) fn metric_or_key(
    field: &Field,
    metrics: impl Iterator<Item = Metric>,
    others: &[&'static str],
) -> Result<Key, FileError> {
    let valid: Vec<_> = metrics.map(Metric::key).chain(others.iter().copied()).collect();
    let key = field.key_among(&valid)?;
    Ok(Metric::ALL
        .iter()
        .find(|metric| metric.key() == key)
        .map_or(Key::Other(key), |&metric| Key::Metric(metric)))
}

fn stated(field: &Field, metric: Metric) -> Result<Stated, FileError> {
    if field.is_word(ANY) {
        return Ok(Stated::Any);
    }
    if field.is_word(UNMEASURED) {
        return Ok(Stated::Unmeasured);
    }
    let Some(ends) = field.item.as_array() else {
        return Ok(Stated::Range(Range::only(amount(field, metric)?)));
    };
    match ends.iter().map(|end| amount_in(end, metric)).collect::<Vec<_>>()[..] {
        [Some(low), Some(high)] if low <= high => Ok(Stated::Range(Range { low, high })),
        _ => {
            Err(field.bad_value(&format!("[lowest, highest], each {}", quantity::example(metric.measure()))))
        }
    }
}

pub(super) fn amount(field: &Field, metric: Metric) -> Result<f64, FileError> {
    let amount = field.item.as_value().and_then(|value| amount_in(value, metric));
    amount.ok_or_else(|| field.bad_value(quantity::example(metric.measure())))
}

fn amount_in(value: &Value, metric: Metric) -> Option<f64> {
    quantity::parse(value, metric.measure())
        .filter(|&amount| metric.measure() != Measure::Share || amount <= 1.0)
}

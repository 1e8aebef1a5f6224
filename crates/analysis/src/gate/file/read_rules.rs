//! Reads the `ignore`, `tolerance` and `budget` parts of a baseline.

use std::collections::BTreeMap;

use iotrace_counters::{Layer, Text};

use super::fields::{Field, refuse_repeats};
use super::read::{Key, amount, metric_or_key};
use super::{ANY, FileError};
use crate::gate::rules::{Budget, Scope, Tolerance, Tolerances};
use crate::layers::layer_key;
use crate::profile::Metric;
use crate::{Measure, Selection, quantity};

const SCOPE_KEYS: [&str; 3] = ["path", "layer", "optional"];
const GLOBS: &str = "a glob such as \"*.h5\", or a list of them";

/// `ignore = ["*.log"]` is short for one table with a `path` each.
pub(super) fn ignores(field: &Field) -> Result<Vec<Scope>, FileError> {
    let Some(tables) = field.tables() else {
        let scope = |glob| with_paths(Scope { line: field.line, ..Scope::default() }, field, &[glob]);
        return field.texts(GLOBS)?.into_iter().map(scope).collect();
    };
    let ignore = |(line, fields): (usize, Vec<Field>)| {
        fields.iter().try_for_each(|field| field.key_among(&SCOPE_KEYS).map(drop))?;
        let scope = scope(line, &fields)?;
        let problem = "an ignore needs a `path` or a `layer`".to_owned();
        if scope.selection.is_narrowed() { Ok(scope) } else { Err(FileError { line, problem }) }
    };
    tables.into_iter().map(ignore).collect()
}

/// `tolerance = "20%"` is short for a table with only `all`.
pub(super) fn tolerances(field: &Field) -> Result<Vec<Tolerances>, FileError> {
    let Some(tables) = field.tables() else {
        let (scope, all) = (Scope { line: field.line, ..Scope::default() }, Some(tolerance(field, None)?));
        return Ok(vec![Tolerances { scope, all, by_metric: BTreeMap::new() }]);
    };
    let rule = |(line, fields): (usize, Vec<Field>)| {
        let (mut all, mut by_metric) = (None, BTreeMap::new());
        for field in &fields {
            let metrics = Metric::ALL.iter().copied().filter(|&metric| metric != Metric::RunTime);
            match metric_or_key(field, metrics, &[&SCOPE_KEYS[..], &["all"]].concat())? {
                Key::Metric(metric) => {
                    by_metric.insert(metric, tolerance(field, Some(metric))?);
                }
                Key::Other("all") => all = Some(tolerance(field, None)?),
                Key::Other(_) => {}
            }
        }
        if all.is_none() && by_metric.is_empty() {
            let problem = "this tolerance sets nothing; add a line such as `all = \"25%\"`".to_owned();
            return Err(FileError { line, problem });
        }
        Ok(Tolerances { scope: scope(line, &fields)?, all, by_metric })
    };
    tables.into_iter().map(rule).collect()
}

pub(super) fn budgets(field: &Field) -> Result<Vec<Budget>, FileError> {
    let budget = |(line, fields): (usize, Vec<Field>)| {
        let mut limits = BTreeMap::new();
        for field in &fields {
            if let Key::Metric(metric) = metric_or_key(field, Metric::ALL.iter().copied(), &SCOPE_KEYS)? {
                limits.insert(metric, amount(field, metric)?);
            }
        }
        let scope = scope(line, &fields)?;
        let problem = if limits.is_empty() {
            "this budget limits nothing; add a line such as `opens = 100`"
        } else if limits.contains_key(&Metric::RunTime) && scope.selection.is_narrowed() {
            "`run_time` is the whole job's, so its budget takes no `path` or `layer`"
        } else {
            return Ok(Budget { scope, limits });
        };
        Err(FileError { line, problem: problem.to_owned() })
    };
    let tables = field.tables().ok_or_else(|| field.bad_value("a table: write [[budget]]"))?;
    tables.into_iter().map(budget).collect()
}

/// For one metric it may be an amount, too.
pub(super) fn tolerance(field: &Field, metric: Option<Metric>) -> Result<Tolerance, FileError> {
    let parse = |measure| quantity::parse(field.item.as_value()?, measure);
    let absolute = metric.map(Metric::measure).filter(|&measure| measure != Measure::Share);
    let found = (field.is_word(ANY).then_some(Tolerance::Any))
        .or_else(|| parse(Measure::Share).map(Tolerance::Relative))
        .or_else(|| parse(absolute?).map(Tolerance::Absolute));
    found.ok_or_else(|| {
        let amount =
            absolute.map(|measure| format!(", or {}", quantity::example(measure))).unwrap_or_default();
        field.bad_value(&format!("{}{amount}, or \"{ANY}\"", quantity::example(Measure::Share)))
    })
}

fn scope(line: usize, fields: &[Field]) -> Result<Scope, FileError> {
    refuse_repeats(fields)?;
    let mut scope = Scope { line, ..Scope::default() };
    for field in fields {
        match field.key_among(&SCOPE_KEYS) {
            Ok("path") => scope = with_paths(scope, field, &field.texts(GLOBS)?)?,
            Ok("layer") => scope.selection = scope.selection.with_layers(layers(field)?),
            Ok(_) => scope.optional = field.flag()?,
            Err(_) => {}
        }
    }
    Ok(scope)
}

fn with_paths(scope: Scope, field: &Field, globs: &[&str]) -> Result<Scope, FileError> {
    let paths: Vec<_> = globs.iter().map(|&glob| glob.to_owned()).collect();
    let selection = Selection::with_paths(scope.selection, &paths)
        .map_err(|error| field.error(Text::from(error.to_string()).to_string()))?;
    Ok(Scope { paths: globs.iter().map(|&glob| Text::from(glob).to_string()).collect(), selection, ..scope })
}

fn layers(field: &Field) -> Result<Vec<Layer>, FileError> {
    let mut layers = Vec::new();
    for word in field.texts("a layer such as \"posix\", or a list of them")? {
        let key = field.word_among("layer", word, &Layer::BUILT_IN.map(layer_key))?;
        layers.extend(Layer::BUILT_IN.into_iter().filter(|&layer| layer_key(layer) == key));
    }
    Ok(layers)
}

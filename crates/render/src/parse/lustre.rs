//! The rows of Darshan's LUSTRE module.

use iotrace_logfmt::Striping;

use super::rows::Rows;
use super::value::Value;

pub(super) const MODULE: &str = "LUSTRE";
const UNKNOWN: &str = "N/A";

/// As `lfs getstripe` names them, from the lowest bit up.
const FLAGS: &str = "stale prefrd prefwr offline init nosync extension parity compress partial nocompr neg";

pub(super) fn push(file: &Striping, rows: &mut Rows) {
    let count = |count: usize| Value::Integer(count as i64);
    let stripes = file.components.iter().map(|component| component.targets.len()).sum();
    rows.push("LUSTRE_NUM_COMPONENTS", count(file.components.len()));
    rows.push("LUSTRE_NUM_STRIPES", count(stripes));
    for (number, component) in (1..).zip(&file.components) {
        let name = |field: &str| format!("LUSTRE_COMP{number}_{field}");
        rows.push(&name("STRIPE_SIZE"), Value::Integer(component.stripe_size));
        rows.push(&name("STRIPE_COUNT"), count(component.targets.len()));
        rows.push_word(&name("STRIPE_PATTERN"), pattern(component.pattern));
        rows.push_word(&name("FLAGS"), &flags(component.flags));
        rows.push(&name("EXT_START"), Value::Integer(component.start));
        rows.push(&name("EXT_END"), Value::Integer(component.end));
        rows.push(&name("MIRROR_ID"), Value::Integer(component.mirror));
        let pool = component.pool.to_string();
        rows.push_word(&name("POOL_NAME"), if pool.is_empty() { UNKNOWN } else { &pool });
        rows.push_list(&name("OST_ID_"), &component.targets);
    }
}

fn pattern(number: i64) -> &'static str {
    match number {
        0 => "raid0",
        2 => "mdt",
        4 => "raid0,overstriped",
        8 => "foreign",
        _ => UNKNOWN,
    }
}

fn flags(bits: i64) -> String {
    let set: Vec<_> =
        (0..).zip(FLAGS.split(' ')).filter(|(bit, _)| bits >> bit & 1 != 0).map(|flag| flag.1).collect();
    match bits {
        -1 => UNKNOWN.to_owned(),
        _ if set.is_empty() => "0".to_owned(),
        _ => set.join(","),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_listed_by_name() {
        assert_eq!([-1, 0, 0x10, 0x11].map(flags), ["N/A", "0", "init", "stale,init"]);
    }
}

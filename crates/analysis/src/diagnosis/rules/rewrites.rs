//! `header-rewrites` and `file-rewrites`: data that has not changed is written again, to change or add a little.

use iotrace_counters::open_flags;

use super::prelude::*;
use crate::diagnosis::caller::ArrayInterface;
use crate::mounts::Transfers;

const LEAST_UPDATES: Threshold =
    Threshold::new("header-updates", Number(200.0), "The fewest returns to the header");
const LEAST_BYTES: Threshold =
    Threshold::new("rewritten-bytes", Bytes(4 << 20), "The least data that is written again");
const PASSES: Threshold =
    Threshold::new("rewrite-passes", Number(4.0), "How many times the file's size is written");

/// A field of a header is no larger.
const FIELD_BYTES: i64 = 4096;

pub(super) const HEADER: Rule = Rule {
    code: "header-rewrites",
    doc: "The header of a classic netCDF file grows, so that all data is moved. Or a program goes back to update a few bytes \
          after each record that it appends.",
    at_stake: "The time in leaving define mode again, or in those small writes.",
    on_darshan: Some("Only the second kind is seen."),
    thresholds: &[LEAST_BYTES, LEAST_UPDATES],
    explains: with_scatter!["fill-values", "amplification", "flush-heavy", "metadata-heavy"],
    check: RuleCheck::Each(|context, group| {
        moved_data(context, group).or_else(|| updated_fields(context, group))
    }),
};

pub(super) const FILE: Rule = Rule {
    code: "file-rewrites",
    doc: "A file that grows is written anew from its start each time. One that keeps its size, as a restart file does, does not count.",
    at_stake: "The time on the file, times the share of the bytes that had been written before.",
    on_darshan: Some("It never fires, since Darshan does not record whether a file was truncated."),
    thresholds: &[PASSES, LEAST_BYTES],
    explains: with_scatter!["reopening", "metadata-heavy", "small-buffer"],
    check: RuleCheck::Each(whole_file),
};

fn moved_data(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (redefs, moved) = (
        group.get(Counter::REDEFS),
        group.get(Counter::INNER_BYTES_READ).min(group.get(Counter::INNER_BYTES_WRITTEN)),
    );
    let is_classic = context.file_groups.in_layer(group, Layer::H5F).is_none();
    if redefs == 0.0 || !is_classic || moved < context.limit(LEAST_BYTES) {
        return None;
    }
    let advice = match context.caller(group).array_interface() {
        _ if group.layer() == Layer::PNETCDF_FILE => {
            "Leave room in the header the first time: ncmpi__enddef(ncid, 65536, 4, 0, 4)."
        }
        ArrayInterface::Nco => {
            "Leave room in the header when the file is made or first changed, with --hdr_pad=65536."
        }
        ArrayInterface::NetcdfPython => {
            "Define all variables and attributes before writing any data, or use format='NETCDF4'."
        }
        ArrayInterface::NetcdfFortran => {
            "Leave room in the header the first time: nf90_enddef(ncid, h_minfree=65536)."
        }
        _ => "Leave room in the header the first time: nc__enddef(ncid, 65536, 4, 0, 4).",
    };
    // Closing leaves define mode too.
    let nanos = group.sum([Counter::F_REDEF_TIME, Counter::F_CLOSE_TIME]);
    let evidence = format!(
        "After {} to define mode, {} were read and written again, in {}.",
        counted(redefs, "return"),
        bytes(moved),
        duration(nanos)
    );
    Some(
        context
            .symptom(group, nanos, format!("the header grew, so {} of data were moved", bytes(moved)))
            .evidence(evidence)
            .advice(advice),
    )
}

fn updated_fields(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let is_plain = context.file_groups.is_plain(group);
    let (writes, written) = (group.get(Counter::WRITES), group.get(Counter::BYTES_WRITTEN));
    let returns = writes - group.get(Counter::SEQ_WRITES) - group.uses;
    let is_field = |access: &iotrace_counters::Tallied| {
        access.value <= FIELD_BYTES && (0.9 * returns..4.5 * returns).contains(&(access.count as f64))
    };
    let field = group.merged.accesses().filter(is_field).min_by_key(|access| access.value)?;
    let (updates, transfers) = (field.count as f64, Transfers::of(group, Direction::Write));
    let extent = (group.get(Counter::MAX_BYTE_WRITTEN) + 1.0) * group.files as f64;
    let only_appends = writes - updates >= 0.9 * returns
        && updates * (field.value as f64) < 0.1 * written
        && (written / extent - 1.0).abs() < 0.1;
    if !is_plain
        || !only_appends
        || !context.measures(group, Counter::SEQ_WRITES)
        || !context.are_enough(returns, LEAST_UPDATES, group.totals().nanos() as f64)
    {
        return None;
    }
    let nanos = match is_buffered(group.layer()) {
        // A stream writes its buffer out in the seek.
        true => group.get(Counter::F_META_TIME) - group.sum([Counter::F_OPEN_TIME, Counter::F_CLOSE_TIME]),
        false => transfers.nanos * updates / (writes + written / context.call_cost(group)),
    };
    let evidence = format!(
        "Of {}, {} were of {} and went back over earlier data. The rest added to the file.",
        counted(writes, "write"),
        count(updates),
        bytes(field.value as f64)
    );
    let symptom = context.symptom(group, nanos, format!("the header is rewritten {}", times(returns)));
    Some(
        symptom
            .evidence(evidence)
            .advice("Write the header once, when the file is complete.")
            .only(Direction::Write),
    )
}

fn whole_file(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (written, size) = (
        group.get(Counter::BYTES_WRITTEN),
        (group.get(Counter::MAX_BYTE_WRITTEN) + 1.0) * group.files as f64,
    );
    let opens = group.writers_opens / group.files as f64;
    let starts_anew = is_buffered(group.layer())
        || group.merged.get(Counter::OPEN_FLAGS) & open_flags::TRUNCATE != 0
        || group.get(Counter::RENAME_SOURCES) > 0.0;
    // A file that grows evenly has half its final size on average.
    let grows = (0.3..0.7).contains(&(written / size / opens));
    let is_much = written >= context.limit(PASSES) * size
        && (written - size >= context.limit(LEAST_BYTES)
            || context.is_notable(group.totals().nanos() as f64));
    if !group.layer().is_lowest() || !starts_anew || !grows || !is_much || group.is_shared() {
        return None;
    }
    let evidence = format!(
        "{} wrote {} to a file that grew to {}.",
        counted(opens, "open"),
        bytes(written),
        bytes(size / group.files as f64)
    );
    let advice = match context.caller(group).language {
        Language::Python => "Append only what is new, with mode 'a', or write the whole once at the end.",
        _ if context.caller(group).is("zip") => {
            "Add all the files in one call of zip, or append with zip -g."
        }
        _ => "Append only what is new, or write the whole once at the end.",
    };
    let symptom = context.symptom(
        group,
        group.totals().nanos() as f64 * (1.0 - size / written),
        format!("the whole file is rewritten {} as it grows", times(opens)),
    );
    Some(symptom.evidence(evidence).advice(advice))
}

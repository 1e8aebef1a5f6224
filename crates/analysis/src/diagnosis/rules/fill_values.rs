//! `fill-values`: a library writes fill values where the program then writes its data.

use iotrace_counters::Activity;

use super::prelude::*;
use crate::diagnosis::caller::ArrayInterface;

const LEAST_BYTES: Threshold =
    Threshold::new("filled-bytes", Bytes(4 << 20), "The least data that is written twice");

pub(super) const RULE: Rule = Rule {
    code: "fill-values",
    doc: "NetCDF or HDF5 is set to fill, and the file system gets about twice the bytes that the program wrote. A file that \
          stays mostly unwritten needs its fill values, and does not count. Or `MPI_File_preallocate` writes zeroes.",
    at_stake: "The library's time on the file, times the share of the bytes that were fill values.",
    on_darshan: Some("It never fires, since Darshan does not record the fill mode."),
    thresholds: &[LEAST_BYTES],
    explains: with_scatter!["few-aggregators", "amplification", "metadata-heavy", "late-rank"],
    check: RuleCheck::Each(|context, group| filled(context, group).or_else(|| preallocated(context, group))),
};

fn preallocated(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (asked, stored) = (group.get(Counter::BYTES_WRITTEN), group.get(Counter::INNER_BYTES_WRITTEN));
    if group.layer() != Layer::MPI_IO
        || group.get(Counter::ALLOCATES) == 0.0
        || stored - asked < context.limit(LEAST_BYTES)
    {
        return None;
    }
    let nanos = group.get(Counter::F_META_TIME) - group.sum([Counter::F_OPEN_TIME, Counter::F_CLOSE_TIME]);
    let evidence =
        format!("The program wrote {}. MPI-IO wrote {} to the file system.", bytes(asked), bytes(stored));
    let symptom =
        context.symptom(group, nanos, format!("preallocating writes {} of zeroes", bytes(stored - asked)));
    Some(
        symptom
            .caused_in(Activity::Metadata)
            .evidence(evidence)
            .advice("Drop MPI_File_preallocate, or call MPI_File_set_size in its place."),
    )
}

fn filled(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let layer = group.layer();
    if !layer.is_of_format_library() || layer.has_members() {
        return None;
    }
    let of_library =
        context.file_groups.related(group).filter(|other| other.layer().library() == layer.library());
    let members = context.file_groups.members(group);
    let written = |group: &FileGroupStats| group.get(Counter::BYTES_WRITTEN);
    let (asked, filled): (f64, f64) = (
        members.clone().map(written).sum(),
        members.filter(|member| member.get(Counter::USE_FILL) > 0.0).map(written).sum(),
    );
    let stored: f64 = of_library.clone().map(|other| other.get(Counter::INNER_BYTES_WRITTEN)).sum();
    let surplus = stored - asked;
    if surplus < context.limit(LEAST_BYTES) || !(0.5 * filled..=1.5 * filled).contains(&surplus) {
        return None;
    }
    let advice = match context.caller(group).array_interface() {
        ArrayInterface::Hdf5 => {
            "Turn fill values off before H5Dcreate: H5Pset_fill_time(dcpl, H5D_FILL_TIME_NEVER)."
        }
        ArrayInterface::H5py => {
            "Turn fill values off: create_dataset(..., fill_time='never'), or drop its fillvalue."
        }
        ArrayInterface::NetcdfPython => {
            "Turn fill values off before any variable is made: dataset.set_fill_off()."
        }
        ArrayInterface::NetcdfFortran => {
            "Turn fill values off just after nf90_create: nf90_set_fill(ncid, NF90_NOFILL, old)."
        }
        _ => "Turn fill values off just after nc_create: nc_set_fill(ncid, NC_NOFILL, &old).",
    };
    let in_layout = of_library.clone().map(|other| other.get(Counter::F_META_TIME)).sum::<f64>();
    let nanos: f64 = of_library.map(|other| other.totals().nanos() as f64).sum();
    let evidence = format!(
        "The program wrote {}, with filling on. {} wrote {} to the file system.",
        bytes(asked),
        layer.library(),
        bytes(stored)
    );
    let symptom = context.symptom(
        group,
        nanos * surplus / stored,
        format!("{} of fill values are written, and then overwritten", bytes(surplus)),
    );
    // A classic file is filled when it is laid out, and a chunk when it is first written.
    let is_early = in_layout >= 0.5 * nanos * surplus / stored;
    let activity = if is_early { Activity::Metadata } else { Activity::Write };
    Some(symptom.caused_in(activity).evidence(evidence).advice(advice))
}

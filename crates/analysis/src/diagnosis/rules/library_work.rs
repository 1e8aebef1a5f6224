//! `compression` and `conversion`: the time goes on what HDF5 does to the data, not on the file system.

use super::prelude::*;
use crate::diagnosis::caller::ArrayInterface;

const SLOW_FILTER: Threshold = Threshold::new(
    "filter-rate",
    Bytes(500 << 20),
    "A filter or a conversion that handles less than this in a second is slow",
);

pub(super) const COMPRESSION: Rule = Rule {
    code: "compression",
    doc: "A dataset's filters, such as gzip, take the time. This covers netCDF-4's variables.",
    at_stake: "HDF5's own time, less what the plain data would take at `storage-rate`.",
    on_darshan: Some("It never fires, since Darshan does not record filters."),
    thresholds: &[SLOW_FILTER],
    explains: &["conversion", "late-rank", "straggler"],
    check: RuleCheck::Each(compression),
};

pub(super) const CONVERSION: Rule = Rule {
    code: "conversion",
    doc: "HDF5 converts the data between the type in memory and the dataset's.",
    at_stake: "HDF5's own time, less what the bytes would take at `storage-rate`.",
    on_darshan: Some("It never fires, since Darshan does not record conversions."),
    thresholds: &[SLOW_FILTER],
    explains: &[],
    check: RuleCheck::Each(conversion),
};

fn is_slow(context: &RuleContext, moved: f64, nanos: f64) -> bool {
    context.is_notable(nanos) && moved * 1e9 < context.limit(SLOW_FILTER) * nanos
}

/// HDF5's own time for a dataset. Chunks that wait in the cache are filtered when their file is flushed or closed.
fn own_nanos(context: &RuleContext, dataset: &FileGroupStats) -> Option<f64> {
    let filtered = |group: &FileGroupStats| {
        if group.get(Counter::FILTERS) > 0.0 { group.get(Counter::BYTES_WRITTEN) } else { 0.0 }
    };
    let own = dataset.own_nanos(context.job)?;
    let Some(file) = context.file_groups.in_layer(dataset, Layer::H5F).filter(|_| filtered(dataset) > 0.0)
    else {
        return Some(own);
    };
    let all: f64 =
        context.file_groups.related(dataset).filter(|other| other.layer() == Layer::H5D).map(filtered).sum();
    let flushing = file.own_nanos(context.job)?.min(file.sum([Counter::F_SYNC_TIME, Counter::F_CLOSE_TIME]));
    Some(own + flushing * filtered(dataset) / all)
}

fn compression(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (filter, level, moved) =
        (group.get(Counter::FILTER_ID), group.get(Counter::DEFLATE_LEVEL), group.both(Direction::bytes));
    let nanos =
        (filter > 0.0).then(|| own_nanos(context, group))?.filter(|&nanos| is_slow(context, moved, nanos))?;
    let name = match filter as i64 {
        1 => format!("gzip at level {level}"),
        4 => "szip".to_owned(),
        307 => "bzip2".to_owned(),
        32000 => "LZF".to_owned(),
        32015 => "Zstandard".to_owned(),
        other => format!("filter {other}"),
    };
    let (interface, is_written) =
        (context.caller(group).array_interface(), group.get(Counter::BYTES_WRITTEN) >= moved / 2.0);
    let advice = match (is_written, interface) {
        (true, interface) => match without_filter_and_at_level_1(interface) {
            [none, lowest] if level > 1.0 => format!(
                "Write without the filter: {none}. If the file must stay small, use the lowest level: {lowest}."
            ),
            [none, _] => format!("Write without the filter: {none}."),
        },
        (_, ArrayInterface::Hdf5 | ArrayInterface::H5py) => {
            "If the file is read often, keep a copy without the filter: h5repack -f NONE IN OUT.".to_owned()
        }
        _ => "If the file is read often, keep a copy without the filter: nccopy -d 0 IN OUT.".to_owned(),
    };
    let saved = nanos - moved * context.usual_byte_nanos();
    let stored = context.file_groups.in_lowest_layers(group).map(|file| file.both(Direction::bytes)).sum();
    let evidence = format!(
        "HDF5 spent {} on {}. The file system moved {} for the whole file.",
        duration(nanos),
        bytes(moved),
        bytes(stored)
    );
    let headline =
        format!("{name} {} at {}", if is_written { "compresses" } else { "is unpacked" }, rate(moved, nanos));
    Some(context.symptom(group, saved, headline).evidence(evidence).advice(advice))
}

fn without_filter_and_at_level_1(interface: ArrayInterface) -> [&'static str; 2] {
    match interface {
        ArrayInterface::Hdf5 => ["drop H5Pset_deflate or H5Pset_filter", "H5Pset_deflate(dcpl, 1)"],
        ArrayInterface::H5py => ["compression=None", "compression_opts=1"],
        ArrayInterface::Netcdf => ["drop nc_def_var_deflate", "nc_def_var_deflate(ncid, varid, 1, 1, 1)"],
        ArrayInterface::NetcdfFortran => ["drop deflate_level from nf90_def_var", "deflate_level=1"],
        ArrayInterface::NetcdfPython => ["zlib=False", "complevel=1"],
        ArrayInterface::Nccopy => ["nccopy -d 0", "-d 1"],
        ArrayInterface::Nco => ["-L 0", "-L 1"],
        ArrayInterface::Cdo => ["drop -z", "-z zip_1"],
    }
}

fn conversion(context: &RuleContext, group: &FileGroupStats) -> Option<Symptom> {
    let (converted, moved) = (group.get(Counter::CONVERTED_BYTES), group.both(Direction::bytes));
    let is_converted = converted > 0.0 && converted >= moved / 2.0 && group.get(Counter::FILTERS) == 0.0;
    let nanos = is_converted
        .then(|| group.own_nanos(context.job))?
        .filter(|&nanos| is_slow(context, moved, nanos))?;
    let advice = match context.caller(group).language {
        Language::Python => {
            "Transfer arrays of the dataset's own type, and let NumPy convert: array.astype(dataset.dtype)."
        }
        _ => {
            "Transfer the data in the dataset's own type, byte order and layout of members, and convert it in your own loop."
        }
    };
    let evidence = format!(
        "{} had another type in memory than in the file. HDF5 spent {} on them.",
        bytes(converted),
        duration(nanos)
    );
    let symptom = context.symptom(
        group,
        nanos - moved * context.usual_byte_nanos(),
        format!("HDF5 converts the data's type at {}", rate(moved, nanos)),
    );
    Some(symptom.evidence(evidence).advice(advice))
}

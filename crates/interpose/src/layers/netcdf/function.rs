//! What a wrapped function does, by its name.

use iotrace_counters::{Counter, Direction};

/// How the elements of a transfer are given, in the order of [`Counter::BLOCKING_FAMILY`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Whole,
    One,
    Array,
    Strided,
    Mapped,
}

/// What is done to a file that stays open.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Define,
    EnterDefineMode,
    LeaveDefineMode,
    Sync,
    /// With the counter of such calls.
    Attribute(Counter),
}

#[derive(Clone, Copy)]
pub(super) struct Opening {
    pub(super) creates: bool,
    pub(super) is_parallel: bool,
}

/// `…_at` is the place of an argument, from 0.
#[derive(Clone, Copy)]
pub(super) enum Function {
    Open { how: Opening, id_at: usize },
    Close,
    OnFile(Action),
    MeasureDimension { length_at: usize },
    OpenVariable { id_at: usize },
    SetAccess,
    Transfer(Direction, Form),
}

impl Function {
    pub(super) fn of(name: &str) -> Option<Self> {
        let how = Opening { creates: name.contains("create"), is_parallel: name.contains("_par") };
        let open = |id_at| Self::Open { how, id_at };
        Some(match name.strip_prefix("nc_")? {
            "create" | "open" => open(2),
            "_open" => open(3),
            "_create" | "_open_mp" | "create_par" | "open_par" | "create_par_fortran"
            | "open_par_fortran" => open(4),
            "_create_mp" => open(5),
            "close" | "abort" => Self::Close,
            "redef" => Self::OnFile(Action::EnterDefineMode),
            "enddef" | "_enddef" => Self::OnFile(Action::LeaveDefineMode),
            "sync" => Self::OnFile(Action::Sync),
            "inq_dimlen" => Self::MeasureDimension { length_at: 2 },
            "inq_dim" => Self::MeasureDimension { length_at: 3 },
            "def_var" => Self::OpenVariable { id_at: 5 },
            "inq_varid" => Self::OpenVariable { id_at: 2 },
            "var_par_access" => Self::SetAccess,
            other if other == "set_fill" || other.starts_with("def_") => Self::OnFile(Action::Define),
            other => return Self::of_put_or_get(other),
        })
    }

    /// Such as `put_vara_int` or `get_att`.
    fn of_put_or_get(name: &str) -> Option<Self> {
        let mut words = name.split('_');
        let direction = if words.next()? == "get" { Direction::Read } else { Direction::Write };
        let form = match words.next()? {
            "var" => Form::Whole,
            "var1" => Form::One,
            "vara" => Form::Array,
            "vars" => Form::Strided,
            "varm" => Form::Mapped,
            _ => {
                let calls = direction.pick(Counter::ATTRIBUTE_READS, Counter::ATTRIBUTE_WRITES);
                return Some(Self::OnFile(Action::Attribute(calls)));
            }
        };
        Some(Self::Transfer(direction, form))
    }
}

//! The cells of one column, on their way into a row group.

use parquet::basic::{LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::writer::SerializedColumnWriter;
use parquet::schema::types::Type as Field;

use crate::export::tables::{Cell, Type};

pub(super) fn field(name: &str, kind: Type) -> Result<Field, ParquetError> {
    let (physical, logical) = match kind {
        Type::Text => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        Type::Integer => (Physical::INT64, None),
        Type::Id => (Physical::INT64, Some(LogicalType::Integer { bit_width: 64, is_signed: false })),
        Type::Real => (Physical::DOUBLE, None),
        Type::Flag => (Physical::BOOLEAN, None),
        // Spark reads no finer unit.
        Type::Time => (
            Physical::INT64,
            Some(LogicalType::Timestamp { is_adjusted_to_u_t_c: true, unit: TimeUnit::MICROS }),
        ),
    };
    let field = Field::primitive_type_builder(name, physical);
    field.with_repetition(Repetition::OPTIONAL).with_logical_type(logical).build()
}

pub(super) struct Column {
    /// For each row: 1 if it has a value.
    present: Vec<i16>,
    values: Values,
}

enum Values {
    Texts(Vec<ByteArray>),
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Flags(Vec<bool>),
}

impl Column {
    pub(super) fn new(kind: Type) -> Self {
        let values = match kind {
            Type::Text => Values::Texts(Vec::new()),
            Type::Integer | Type::Id | Type::Time => Values::Integers(Vec::new()),
            Type::Real => Values::Reals(Vec::new()),
            Type::Flag => Values::Flags(Vec::new()),
        };
        Self { present: Vec::new(), values }
    }

    /// Returns the memory that the cell takes.
    pub(super) fn push(&mut self, cell: &Cell) -> usize {
        let len = match (&mut self.values, cell) {
            (Values::Texts(texts), Cell::Text(text)) => match texts.last() {
                // A clone shares the bytes.
                Some(last) if last.data() == text.as_bytes() => {
                    let same = last.clone();
                    push(texts, same)
                }
                _ => push(texts, text.as_ref().into()) + text.len(),
            },
            (Values::Integers(integers), &Cell::Integer(number)) => push(integers, number),
            (Values::Integers(integers), &Cell::Id(id)) => push(integers, id as i64),
            (Values::Integers(integers), &Cell::Time(nanos)) => push(integers, nanos / 1000),
            (Values::Reals(reals), &Cell::Real(number)) => push(reals, number),
            (Values::Flags(flags), &Cell::Flag(flag)) => push(flags, flag),
            _ => 0,
        };
        len + push(&mut self.present, (len > 0).into())
    }

    pub(super) fn drain_into(&mut self, chunk: &mut SerializedColumnWriter) -> Result<(), ParquetError> {
        let present = std::mem::take(&mut self.present);
        match &mut self.values {
            Values::Texts(texts) => drain::<ByteArrayType>(texts, &present, chunk),
            Values::Integers(integers) => drain::<Int64Type>(integers, &present, chunk),
            Values::Reals(reals) => drain::<DoubleType>(reals, &present, chunk),
            Values::Flags(flags) => drain::<BoolType>(flags, &present, chunk),
        }
    }
}

fn push<T>(values: &mut Vec<T>, value: T) -> usize {
    values.push(value);
    size_of::<T>()
}

fn drain<T: DataType>(
    values: &mut Vec<T::T>,
    present: &[i16],
    chunk: &mut SerializedColumnWriter,
) -> Result<(), ParquetError> {
    chunk.typed::<T>().write_batch(&std::mem::take(values), Some(present), None).map(drop)
}

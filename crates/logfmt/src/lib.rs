//! The .iotrace log: model, writer and reader.

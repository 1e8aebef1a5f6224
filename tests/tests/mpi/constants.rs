//! The constants that the library knows by heart are those of the real headers.

#[path = "../../../crates/interpose/src/layers/mpi/abi.rs"]
mod abi;

use std::collections::BTreeMap;

use abi::{Abi, Predefined};
use iotrace_counters::{Counter, Layer};
use iotrace_tests::{Family, Traced};

use crate::stacks;

#[test]
fn match_the_headers() {
    for stack in stacks() {
        let abi: &Abi = match stack.family() {
            _ if stack.is_standard_abi() => &abi::STANDARD,
            Family::OpenMpi => &abi::OPEN_MPI,
            Family::Mpich | Family::Intel => &abi::MPICH,
        };
        let printer = iotrace_tests::Program::new("mpi/constants.c").mpi(&stack).build();
        let job = Traced::command(printer).envs(stack.environment()).bare().run();
        let header: BTreeMap<_, _> =
            job.outcome.stdout.lines().filter_map(|line| line.split_once(' ')).collect();
        let number = |name: &str| header[name].parse::<i64>().unwrap();

        for (name, ours) in [
            ("COMM_WORLD", abi.comm_world),
            ("COMM_SELF", abi.comm_self),
            ("BYTE", abi.byte),
            ("DATATYPE_NULL", abi.datatype_null),
            ("INFO_NULL", abi.info_null),
        ] {
            match ours {
                Predefined::Number(ours) => assert_eq!(number(name), ours as i64, "{name}"),
                Predefined::Address(symbol) => assert_eq!(header[name], symbol.to_str().unwrap()),
            }
        }
        for (name, ours) in [
            ("STATUS_IGNORE", abi.status_ignore),
            ("STATUSES_IGNORE", abi.status_ignore),
            ("handle", abi.handle_len),
            ("status", abi.status_len),
            ("error", abi.status_error_at),
        ] {
            assert_eq!(number(name), ours as i64, "{name}");
        }
        if let Some(offset) = abi.status_bytes_at {
            assert_eq!(number("bytes"), offset as i64);
        }
        assert!(abi.status_len <= abi::MAX_STATUS_LEN);
        for name in ["MAX_INFO_KEY", "MAX_INFO_VAL", "MAX_LIBRARY_VERSION_STRING"] {
            assert!(number(name) <= abi::MAX_TEXT_LEN as i64, "{name}");
        }
        assert!(header.contains_key("COMBINER_NAMED"));
        for name in header.keys().filter(|name| name.starts_with("COMBINER_")) {
            let counter: Counter = Layer::MPI_IO.column(&format!("MPIIO_{name}")).unwrap().counter;
            assert_eq!(abi.combiner(number(name) as i32), Some(counter), "{name}");
        }
    }
}

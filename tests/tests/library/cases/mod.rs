//! One test for each program in `tests/cases`, whose header says what must hold.

mod case;

use std::fs;

use case::{Case, folder};

macro_rules! cases {
    ($($group:ident { $($(#[$only:meta])? $name:ident)* })*) => {
        $(mod $group {
            $(#[test]
            $(#[$only])?
            fn $name() {
                super::Case::named(stringify!($name)).check();
            })*
        })*

        const LISTED: &[&str] = &[$($(stringify!($name),)*)*];
    };
}

cases! {
    plain {
        asynchronous_calls
        auxiliary_vector
        calls_by_number
        cancel_asynchronous
        cancel_blocked_read
        cancel_in_fork_child
        cancel_on_shared_stream
        cancel_pending
        clone_shared_memory
        close_all_fds
        constructors_destructors
        counter_corners
        cxx_exceptions
        cxx_static_runtime
        daemon
        death_sigkill
        death_underscore_exit
        descriptors_closed_inside_libc
        descriptors_from_elsewhere
        early_allocator
        errno_preserved
        exec_chain
        exec_fails_under_threads
        exec_own_environment
        exit_in_signal_handler
        file_offsets
        fork_early_handler
        fork_in_signal_handler
        fork_shared_offset
        fork_under_threads
        fork_without_handlers
        fortified_calls
        invalid_arguments
        io_uring
        kernel_copy
        #[cfg_attr(not(target_arch = "x86_64"), ignore = "only x86_64 lets a program step itself")]
        leave_at_each_instruction
        libaio_old_version
        longjmp_out_of_handler
        longjmp_out_of_stream
        many_files
        metadata_calls
        metadata_inside_libc
        odd_names
        optional_arguments
        own_malloc
        process_untouched
        rlimit_as
        rlimit_fsize
        rlimit_nofile
        signal_handler_io
        small_stacks
        spawn_vfork_system
        stacks_damaged_tables
        stacks_generated_code
        stacks_small_and_switched
        stacks_while_unloading
        stdio_in_fork_child
        stdio_inlined
        stdio_memory_streams
        stdio_positions
        stdio_unlocked
        symbol_versions
        terminal_takes_over
        threads_busy_at_exit
        threads_exit_together
        threads_many_at_once
        threads_one_fd
        threads_reuse_descriptors
        threads_short_lives
    }
    mpi {
        hdf5_empty_ranks
        mpi_abort
        mpi_no_finalize
        mpi_outside_init
        mpi_pmpi_entry
        mpiio_empty_view
        mpiio_failed_calls
        mpiio_over_2gib
        mpiio_rank_subset
    }
}

#[test]
fn every_case_is_listed() {
    assert!(fs::read_dir(folder()).unwrap().count() >= LISTED.len());
    for entry in fs::read_dir(folder()).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().to_string_lossy().replace('-', "_");
        assert!(LISTED.contains(&name.as_str()), "add {name} to the list in {}", file!());
    }
}

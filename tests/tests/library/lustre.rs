//! Layouts on Lustre, from a mock that serves the attribute as Lustre does.

mod as_root {
    use iotrace_tests::{MockMount, Sandbox, Stack, Traced, lustre_attribute};

    const MIB: u64 = 1 << 20;

    /// The lines of `parse` on layouts, as `counter value`.
    fn layout(sandbox: &Sandbox, log: &str) -> Vec<String> {
        let rows = sandbox.cli(["parse", log]).succeeds().stdout;
        let rows = rows.lines().filter(|row| row.starts_with("LUSTRE\t"));
        rows.map(|row| row.split('\t').skip(3).take(2).collect::<Vec<_>>().join(" ")).collect()
    }

    #[test]
    #[ignore = "needs root"]
    fn a_large_files_layout_is_recorded_and_exported() {
        let sandbox = Sandbox::new();
        let _mount = MockMount::lustre(&sandbox.path("backing"), &sandbox.path("lustre"), &[]);
        for name in ["big", "small"] {
            let (path, components) =
                (sandbox.write(format!("backing/{name}"), ""), [(4 * MIB, &[7][..]), (u64::MAX, &[1, 2, 3])]);
            lustre_attribute::set(&path, MIB as u32, &components);
        }
        let line =
            "dd if=/dev/zero of=lustre/big bs=1M count=5 conv=notrunc status=none; echo >> lustre/small";
        Traced::shell(line).inside(&sandbox).run();
        let log = sandbox.log_path().display().to_string();
        let recorded = layout(&sandbox, &log);
        for line in [
            "LUSTRE_NUM_COMPONENTS 2",
            "LUSTRE_COMP1_EXT_END 4194304",
            "LUSTRE_COMP2_STRIPE_COUNT 3",
            "LUSTRE_COMP2_OST_ID_2 3",
        ] {
            assert_eq!(recorded.iter().filter(|found| *found == line).count(), 1, "{line} in {recorded:?}");
        }
        sandbox.cli(["export", "--to", "darshan", &log, "-o", "job.darshan"]).succeeds();
        assert_eq!(layout(&sandbox, "job.darshan"), recorded);
    }

    #[test]
    #[ignore = "needs root"]
    fn one_rank_asks_for_a_file_that_all_share() {
        let sandbox = Sandbox::new();
        let _mount = MockMount::lustre(&sandbox.path("backing"), &sandbox.path("lustre"), &[]);
        lustre_attribute::set(&sandbox.write("backing/shared.dat", ""), MIB as u32, &[(u64::MAX, &[5])]);
        let program = iotrace_tests::Program::new("../../examples/mpitest/mpitest.c")
            .mpi(&Stack::mpich())
            .hdf5()
            .build();
        let job =
            Traced::shell("cd lustre; exec $0").arg(program).mpi(&Stack::mpich(), 4).inside(&sandbox).run();
        let layouts: Vec<_> = job.logs().runs.into_iter().flat_map(|run| run.striping).collect();
        assert_eq!(Vec::from_iter(layouts.iter().map(|layout| &layout.components[0].targets[..])), [[5]]);
    }
}

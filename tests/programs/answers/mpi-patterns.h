/* What the programs that trigger the rules under MPI have in common. */
#ifndef MPI_PATTERNS_H
#define MPI_PATTERNS_H
#include "patterns.h"

#include <mpi.h>

static int rank, ranks;

static inline void run_named_on_all_ranks(const struct pattern *patterns, int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    run_named(patterns, argc, argv);
    MPI_Finalize();
}

#endif

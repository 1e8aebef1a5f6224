# Sourced by the scripts that run MPI jobs.
# shellcheck shell=bash

# Open MPI 4 and 5 would refuse to run as root, or four ranks on fewer cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

# Print the command $1 of the MPI $2. Debian gives each MPI's commands a suffix; elsewhere it is the one on the PATH.
mpi_command() {
    command -v "$1.$2" || command -v "$1" || {
        echo "$1 is missing. The examples need MPI and a parallel HDF5; iotrace itself (scripts/build) needs neither." >&2
        return 1
    }
}

/* Writes shared.dat and one file for each rank, and then comes to MPI_Finalize in some awkward way.
 * usage: finalize [late SECONDS | callback | wildcard | exhausted | pause] */
#include "job.h"

static int write_while_finalizing(MPI_Comm comm, int key, void *value, void *extra) {
    append_bytes("callback.dat", 7);
    return MPI_SUCCESS;
}

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    char name[32];
    OK(MPI_Init(NULL, NULL));
    int rank = world_rank();
    write_shared(MPI_COMM_WORLD);
    snprintf(name, sizeof name, "own-%d.dat", rank);
    append_bytes(name, 10);
    if (getenv("GREETING"))
        printf("rank %d: %s\n", rank, getenv("GREETING"));
    OK(MPI_Barrier(MPI_COMM_WORLD));

    if (strcmp(way, "late") == 0 && rank == 1) {
        sleep(atoi(argv[2]));
    } else if (strcmp(way, "callback") == 0) {
        int key;
        OK(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, write_while_finalizing, &key, NULL));
        OK(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    } else if (strcmp(way, "wildcard") == 0) {
        static char inbox;
        MPI_Request request;
        OK(MPI_Irecv(&inbox, 1, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request));
    } else if (strcmp(way, "exhausted") == 0) {
        /* MPICH runs out of communicators; others have too many to try. */
        MPI_Comm copy;
        OK(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN));
        for (int i = 0; i < 5000 && MPI_Comm_dup(MPI_COMM_SELF, &copy) == MPI_SUCCESS; i++)
            continue;
        OK(MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL));
    } else if (strcmp(way, "pause") == 0) {
        printf("pid %d\n", getpid());
        fflush(stdout);
        for (;;)
            pause();
    }
    return MPI_Finalize();
}

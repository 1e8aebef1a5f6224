/* On two ranks: every call on a file that moves no data, with hints, and with errors made fatal. */
#include "job.h"

static MPI_Info hint(const char *key, const char *value) {
    MPI_Info info;
    OK(MPI_Info_create(&info));
    OK(MPI_Info_set(info, key, value));
    return info;
}

int main(void) {
    MPI_File file;
    MPI_Datatype pair;
    OK(MPI_Init(NULL, NULL));
    int rank = world_rank();
    CHECK(MPI_File_open(MPI_COMM_WORLD, "missing.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS);
    OK(MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL));

    MPI_Info hints[] = {hint("cb_nodes", "1"), hint("cb_buffer_size", "65536"), hint("of_my_own", "a b=c")};
    OK(MPI_File_open(MPI_COMM_WORLD, "out.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, hints[0], &file));
    OK(MPI_File_set_size(file, 1000));
    OK(MPI_File_set_info(file, hints[2]));
    OK(MPI_Type_contiguous(2, MPI_INT, &pair));
    OK(MPI_Type_commit(&pair));
    OK(MPI_File_set_view(file, 0, MPI_INT, pair, "native", hints[1]));
    OK(MPI_File_set_view(file, 16, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    OK(MPI_File_seek(file, 3, MPI_SEEK_SET));
    OK(MPI_File_write_at(file, 10 + rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_sync(file));
    OK(MPI_File_close(&file));
    OK(MPI_Type_free(&pair));
    for (int i = 0; i < 3; i++)
        OK(MPI_Info_free(&hints[i]));

    /* A file that has no positions to ask for. */
    int sequential = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL;
    OK(MPI_File_open(MPI_COMM_WORLD, "tape.dat", sequential, MPI_INFO_NULL, &file));
    OK(MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&file));

    if (rank == 0) {
        file = create(MPI_COMM_SELF, "gone.dat");
        OK(MPI_File_preallocate(file, 100));
        OK(MPI_File_close(&file));
        OK(MPI_File_delete("gone.dat", MPI_INFO_NULL));

        file = create(MPI_COMM_SELF, "ufs:prefixed.dat");
        OK(MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE));
        OK(MPI_File_close(&file));
    }
    return MPI_Finalize();
}

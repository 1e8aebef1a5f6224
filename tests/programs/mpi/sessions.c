/* A job that never calls MPI_Init. An MPI that has no sessions prints nothing. */
#include "job.h"

int main(void) {
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    OK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session));
    OK(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
    OK(MPI_Comm_create_from_group(group, "org.iotrace.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm));
    append_bytes("out.dat", 100);
    /* MPICH opens no file without MPI_Init. */
    MPI_File file;
    if (MPI_File_open(comm, "out.dat", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) == MPI_SUCCESS) {
        OK(MPI_File_close(&file));
        puts("opened");
    }
    OK(MPI_Comm_free(&comm));
    OK(MPI_Group_free(&group));
    OK(MPI_Session_finalize(&session));
    puts("sessions");
#endif
    return 0;
}

/* Four threads, each with a file of its own, make 200 non-blocking writes of 8 bytes. */
#include "job.h"

#include <pthread.h>

enum { THREADS = 4, WRITES = 200 };

static void *write_many(void *file) {
    for (long i = 0; i < WRITES; i++) {
        MPI_Request request;
        OK(MPI_File_iwrite_at(*(MPI_File *)file, i * sizeof i, &i, 1, MPI_LONG, &request));
        OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    }
    return NULL;
}

int main(void) {
    int level;
    pthread_t threads[THREADS];
    MPI_File files[THREADS];
    OK(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
    CHECK(level == MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++)
        files[i] = create(MPI_COMM_SELF, (char[]){'t', '0' + i, 0});
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, write_many, &files[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        OK(MPI_File_close(&files[i]));
    return MPI_Finalize();
}

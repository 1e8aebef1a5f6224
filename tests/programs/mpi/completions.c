/* Every way to complete a file request. Each file, named after the way, has 100 bytes, of which two requests
 * read 60 and 40. Beside them in the list are a null request and a message that the rank sends to itself.
 * usage: completions ignore|keep|free|short     the first two say what becomes of the statuses */
#include "job.h"

enum { REQUESTS = 5 };

static char data[1000], letter;
static MPI_Request requests[REQUESTS];
static MPI_Status kept[REQUESTS];

static MPI_File filled(const char *name) {
    append_bytes(name, 100);
    return create(MPI_COMM_SELF, name);
}

static int outstanding(void) {
    int count = 0;
    for (int i = 0; i < REQUESTS; i++)
        count += requests[i] != MPI_REQUEST_NULL;
    return count;
}

static MPI_File post(const char *name) {
    MPI_File file = filled(name);
    OK(MPI_Irecv(&letter, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[0]));
    OK(MPI_File_iread_at(file, 0, data, 60, MPI_BYTE, &requests[1]));
    requests[2] = MPI_REQUEST_NULL;
    OK(MPI_File_iread_at(file, 60, data + 60, 40, MPI_BYTE, &requests[3]));
    OK(MPI_Isend("x", 1, MPI_BYTE, 0, 0, MPI_COMM_SELF, &requests[4]));
    return file;
}

#define COMPLETE(name, call)                                   \
    file = post(name);                                         \
    for (int i = 0; outstanding() > 0; i = (i + 1) % REQUESTS) \
        OK(call);                                              \
    OK(MPI_File_close(&file));

static void complete_in_every_way(MPI_Status *one, MPI_Status *all) {
    int flag, index, indices[REQUESTS], count;
    MPI_File file;
    COMPLETE("wait", MPI_Wait(&requests[i], one))
    COMPLETE("test", MPI_Test(&requests[i], &flag, one))
    COMPLETE("waitany", MPI_Waitany(REQUESTS, requests, &index, one))
    COMPLETE("testany", MPI_Testany(REQUESTS, requests, &index, &flag, one))
    COMPLETE("waitsome", MPI_Waitsome(REQUESTS, requests, &count, indices, all))
    COMPLETE("testsome", MPI_Testsome(REQUESTS, requests, &count, indices, all))
    if (getenv("TESTALL_SINGLY")) {
        COMPLETE("testall", MPI_Testall(1, &requests[i], &flag, all))
    } else {
        COMPLETE("testall", MPI_Testall(REQUESTS, requests, &flag, all))
    }
    COMPLETE("waitall", MPI_Waitall(REQUESTS, requests, all))
}

static int bytes_in(const MPI_Status *status) {
    int count;
    OK(MPI_Get_count(status, MPI_BYTE, &count));
    return count;
}

static void free_when_done(void) {
    MPI_File file = filled("free");
    OK(MPI_File_iread_at(file, 0, data, 100, MPI_BYTE, requests));
    for (int done = 0; !done;)
        OK(MPI_Request_get_status(requests[0], &done, MPI_STATUS_IGNORE));
    OK(MPI_Request_free(requests));
    OK(MPI_File_close(&file));
}

/* Two reads that ask for 1,000 bytes. */
static void read_past_the_end(void) {
    MPI_File file = filled("short");
    OK(MPI_File_iread_at(file, 0, data, sizeof data, MPI_BYTE, requests));
    OK(MPI_Wait(requests, MPI_STATUS_IGNORE));
    OK(MPI_File_read_at_all_begin(file, 0, data, sizeof data, MPI_BYTE));
    OK(MPI_File_read_at_all_end(file, data, kept));
    CHECK(bytes_in(kept) == 100);
    OK(MPI_File_close(&file));
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    OK(MPI_Init(NULL, NULL));
    if (strcmp(argv[1], "ignore") == 0) {
        complete_in_every_way(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE);
    } else if (strcmp(argv[1], "keep") == 0) {
        complete_in_every_way(kept, kept);
        CHECK(bytes_in(&kept[3]) == 40);
    } else if (strcmp(argv[1], "free") == 0) {
        free_when_done();
    } else {
        read_past_the_end();
    }
    return MPI_Finalize();
}

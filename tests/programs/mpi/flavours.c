/* Every kind of read and write, each on a file that is named after it. Two ranks write 100 bytes each and read
 * them back. With MPI 4 the large-count forms follow, and the program says so. */
#include "job.h"

enum { COUNT = 25 };

static int data[COUNT];
static MPI_File file;
static MPI_Offset mine;
static MPI_Request request;

static void begin(const char *name) {
    file = create(MPI_COMM_WORLD, name);
}

/* Makes what was written visible, and puts both file pointers back. */
static void turn(void) {
    OK(MPI_File_sync(file));
    OK(MPI_Barrier(MPI_COMM_WORLD));
    OK(MPI_File_sync(file));
    OK(MPI_File_seek(file, mine, MPI_SEEK_SET));
    OK(MPI_File_seek_shared(file, 0, MPI_SEEK_SET));
}

#define HERE() file, data, COUNT, MPI_INT
#define AT() file, mine, data, COUNT, MPI_INT

#define BLOCKING(op, kind, size, where) OK(MPI_File_##op##kind##size(where(), MPI_STATUS_IGNORE));
#define POSTED(op, kind, size, where)                  \
    OK(MPI_File_i##op##kind##size(where(), &request)); \
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
#define SPLIT(op, kind, size, where)                \
    OK(MPI_File_##op##kind##_begin##size(where())); \
    OK(MPI_File_##op##kind##_end(file, data, MPI_STATUS_IGNORE));

#define BOTH(STYLE, kind, size, where) \
    begin(#STYLE #kind #size);         \
    turn();                            \
    STYLE(write, kind, size, where)    \
    turn();                            \
    STYLE(read, kind, size, where)     \
    OK(MPI_File_close(&file));

#define ALL(size)                        \
    BOTH(BLOCKING, , size, HERE)         \
    BOTH(BLOCKING, _at, size, AT)        \
    BOTH(BLOCKING, _shared, size, HERE)  \
    BOTH(BLOCKING, _all, size, HERE)     \
    BOTH(BLOCKING, _at_all, size, AT)    \
    BOTH(BLOCKING, _ordered, size, HERE) \
    BOTH(POSTED, , size, HERE)           \
    BOTH(POSTED, _at, size, AT)          \
    BOTH(POSTED, _shared, size, HERE)    \
    BOTH(POSTED, _all, size, HERE)       \
    BOTH(POSTED, _at_all, size, AT)      \
    BOTH(SPLIT, _all, size, HERE)        \
    BOTH(SPLIT, _at_all, size, AT)       \
    BOTH(SPLIT, _ordered, size, HERE)

int main(void) {
    OK(MPI_Init(NULL, NULL));
    mine = world_rank() * sizeof data;
    ALL()
#if MPI_VERSION >= 4
    ALL(_c)
    puts("large counts");
#endif
    return MPI_Finalize();
}

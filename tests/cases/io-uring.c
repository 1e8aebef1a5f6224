// Requests submitted through liburing count as asked for, and a read no further than the file reaches.
//
// flags: -luring
// expect: ring.dat POSIX_WRITES 2
// expect: ring.dat POSIX_BYTES_WRITTEN 300
// expect: ring.dat POSIX_BYTES_READ 50
// expect: ring.dat POSIX_FSYNCS 1
#include "check.h"

#include <fcntl.h>
#include <liburing.h>

static struct io_uring ring;

static int result(void) {
    struct io_uring_cqe *done;
    CHECK(io_uring_submit(&ring) == 1 && io_uring_wait_cqe(&ring, &done) == 0);
    int bytes = done->res;
    io_uring_cqe_seen(&ring, done);
    return bytes;
}

int main(void) {
    static char data[100];
    struct iovec twice[] = {{data, 100}, {data, 100}};
    int fd = open("ring.dat", O_CREAT | O_RDWR, 0644);
    CHECK(io_uring_queue_init(2, &ring, 0) == 0);
    io_uring_prep_write(io_uring_get_sqe(&ring), fd, data, 100, 0);
    CHECK(result() == 100);
    io_uring_prep_writev(io_uring_get_sqe(&ring), fd, twice, 2, 100);
    CHECK(result() == 200);
    io_uring_prep_fsync(io_uring_get_sqe(&ring), fd, 0);
    CHECK(result() == 0);
    io_uring_prep_read(io_uring_get_sqe(&ring), fd, data, 100, 250);
    CHECK(result() == 50);
    return 0;
}

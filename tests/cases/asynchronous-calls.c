// POSIX asynchronous I/O and libaio count the bytes that their requests really moved.
//
// flags: -laio
// expect: aio.dat POSIX_WRITES 3
// expect: aio.dat POSIX_BYTES_WRITTEN 300
// expect: aio.dat POSIX_BYTES_READ 50
// expect: libaio.dat POSIX_BYTES_WRITTEN 100
// expect: libaio.dat POSIX_BYTES_READ 40
#include "check.h"

#include <aio.h>
#include <fcntl.h>
#include <libaio.h>

static char data[100];

static ssize_t result_of(struct aiocb *request) {
    CHECK(aio_suspend((const struct aiocb *[]){request}, 1, NULL) == 0);
    return aio_return(request);
}

static void posix_aio(int fd) {
    struct aiocb one = {.aio_fildes = fd, .aio_buf = data, .aio_nbytes = 100, .aio_lio_opcode = LIO_WRITE};
    struct aiocb two = one;
    CHECK(aio_write(&one) == 0 && result_of(&one) == 100);
    one.aio_offset = 100, two.aio_offset = 200;
    CHECK(lio_listio(LIO_WAIT, (struct aiocb *[]){&one, NULL, &two}, 3, NULL) == 0);
    CHECK(aio_return(&one) == 100 && aio_return(&two) == 100);
    one.aio_offset = 250;
    CHECK(aio_read(&one) == 0 && result_of(&one) == 50);
}

static long complete(io_context_t context, struct iocb *request) {
    struct io_event event;
    CHECK(io_submit(context, 1, &request) == 1 && io_getevents(context, 1, 1, &event, NULL) == 1);
    return event.res;
}

static void libaio(int fd) {
    io_context_t context = 0;
    struct iocb request;
    CHECK(io_setup(4, &context) == 0);
    io_prep_pwrite(&request, fd, data, 100, 0);
    CHECK(complete(context, &request) == 100);
    io_prep_pread(&request, fd, data, 100, 60);
    CHECK(complete(context, &request) == 40);
}

int main(void) {
    posix_aio(open("aio.dat", O_CREAT | O_RDWR, 0644));
    libaio(open("libaio.dat", O_CREAT | O_RDWR, 0644));
    return 0;
}

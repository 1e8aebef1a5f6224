// The first version of io_getevents takes four arguments, not five.
//
// flags: -laio
// expect: old.dat POSIX_WRITES 1
// expect: old.dat POSIX_BYTES_WRITTEN 5
#include "files.h"

#include <libaio.h>

int old_getevents(io_context_t context, long most, struct io_event *events, const struct timespec *timeout);
__asm__(".symver old_getevents,io_getevents@LIBAIO_0.1");

int main(void) {
    io_context_t context = 0;
    struct iocb request, *list[] = {&request};
    struct io_event event;
    CHECK(io_setup(1, &context) == 0);
    io_prep_pwrite(&request, open_to_append("old.dat"), "12345", 5, 0);
    CHECK(io_submit(context, 1, list) == 1);
    CHECK(old_getevents(context, 1, &event, NULL) == 1 && event.res == 5);
    return 0;
}

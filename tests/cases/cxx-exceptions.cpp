// C++ exceptions pass through the wrappers, from a stream's callback and from a cancelled thread, and
// later I/O is counted.
//
// expect: unwound.dat POSIX_BYTES_WRITTEN 101
// expect: after.txt STDIO_BYTES_WRITTEN 100
#include "files.h"

#include <pthread.h>
#include <stdexcept>

struct WritesWhenUnwound {
    ~WritesWhenUnwound() { append_bytes("unwound.dat", 1); }
};

static ssize_t refuse(void *, const char *, size_t) {
    throw std::runtime_error("refused");
}

static void *read_until_cancelled(void *fd) {
    WritesWhenUnwound guard;
    char byte;
    CHECK(read(*static_cast<int *>(fd), &byte, 1) < 0 && !"the read returned");
    return nullptr;
}

int main() {
    FILE *throwing = fopencookie(nullptr, "w", {nullptr, refuse, nullptr, nullptr});
    FILE *after = fopen("after.txt", "w");
    CHECK(throwing && after && setvbuf(throwing, nullptr, _IONBF, 0) == 0);
    for (int i = 0; i < 100; i++) {
        try {
            WritesWhenUnwound guard;
            i % 2 ? fprintf(throwing, "%d", i) : fwrite("data", 1, 4, throwing);
            CHECK(!"nothing was thrown");
        } catch (const std::runtime_error &) {
            CHECK(fputc('x', after) == 'x');
        }
    }

    int ends[2];
    pthread_t thread;
    void *result;
    CHECK(pipe(ends) == 0 && pthread_create(&thread, nullptr, read_until_cancelled, ends) == 0);
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    return 0;
}

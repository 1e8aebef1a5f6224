/* What a preloaded tracer adds to one libc call.
 * usage: percall CASE     prints the added ns and the number of calls through the tracer
 * Batches through the tracer alternate with batches straight into libc, in one process, and the
 * result is the median difference: machine drift cancels out. */
#include "timing.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PAIRS = 301, CALLS = 1000 };

struct libc {
    ssize_t (*pread)(int, void *, size_t, off_t);
    ssize_t (*read)(int, void *, size_t);
    ssize_t (*write)(int, const void *, size_t);
    size_t (*fwrite)(const void *, size_t, size_t, FILE *);
    int (*fputc)(int, FILE *);
    int (*open)(const char *, int, ...);
    int (*close)(int);
    FILE *(*fopen)(const char *, const char *);
    void (*rewind)(FILE *);
};

struct worker {
    char path[32];
    int fd, pipe[2], socket[2];
    unsigned seed;
    double added[PAIRS];
};

static struct libc sides[2]; /* 0: libc itself, 1: through the tracer */
static const char *which;
static int threads, shared_fd, excluded_fd;
static atomic_int arrived;

static struct libc found_in(void *lib) {
    return (struct libc){dlsym(lib, "pread"),  dlsym(lib, "read"),  dlsym(lib, "write"),
                         dlsym(lib, "fwrite"), dlsym(lib, "fputc"), dlsym(lib, "open"),
                         dlsym(lib, "close"),  dlsym(lib, "fopen"), dlsym(lib, "rewind")};
}

static int filled(const char *path) {
    static char page[1 << 16];
    int fd = open(path, O_CREAT | O_RDWR | O_TRUNC, 0600);
    CHECK(fd >= 0 && write(fd, page, sizeof page) == sizeof page);
    return fd;
}

/* Make CALLS calls of the chosen case, and return how many did what they should. */
static int batch(struct libc c, struct worker *w, FILE *f) {
    char buf[256] = {0};
    int good = 0;
#define CASE(name) if (strcmp(which, name) == 0) for (int i = 0; i < CALLS; i++)
    CASE("pread") good += c.pread(w->fd, buf, 64, i * 64) == 64;
    CASE("pread-2t-own") good += c.pread(w->fd, buf, 64, i * 64) == 64;
    CASE("pread-2t-same") good += c.pread(shared_fd, buf, 64, i * 64) == 64;
    CASE("pread-random") {
        w->seed = w->seed * 1103515245 + 12345;
        good += c.pread(w->fd, buf, 1 + (w->seed >> 8) % 256, (w->seed >> 16) % 60000) > 0;
    }
    CASE("fwrite") good += c.fwrite(buf, 1, 8, f) == 8;
    CASE("fwrite-2t-own") good += c.fwrite(buf, 1, 8, f) == 8;
    CASE("fputc") good += c.fputc('x', f) == 'x';
    CASE("open-close") good += c.close(c.open(w->path, O_RDONLY)) == 0;
    CASE("excluded") good += c.pread(excluded_fd, buf, 64, i * 16) == 64;
    CASE("pipe") good += (i % 2 ? c.read(w->pipe[0], buf, 8) : c.write(w->pipe[1], buf, 8)) == 8;
    CASE("socket") good += (i % 2 ? c.read(w->socket[0], buf, 8) : c.write(w->socket[1], buf, 8)) == 8;
    return good;
}

static void *measure(void *worker) {
    struct worker *w = worker;
    w->fd = filled(w->path);
    CHECK(pipe(w->pipe) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, w->socket) == 0);
    FILE *streams[2] = {sides[0].fopen(w->path, "r+"), sides[1].fopen(w->path, "r+")};
    for (int pair = 0, turn = 0; pair < PAIRS; pair++) {
        double ns[2];
        for (int k = 0; k < 2; k++) {
            int side = k ^ (pair & 1);
            sides[side].rewind(streams[side]);
            turn += threads;
            arrived++;
            while (arrived < turn)
                sched_yield();
            double start = now_ns();
            CHECK(batch(sides[side], w, streams[side]) == CALLS);
            ns[side] = (now_ns() - start) / CALLS;
        }
        w->added[pair] = ns[1] - ns[0];
    }
    return NULL;
}

int main(int argc, char **argv) {
    static struct worker workers[2] = {{.path = "own-0.dat", .seed = 1}, {.path = "own-1.dat", .seed = 1}};
    CHECK(argc == 2);
    which = argv[1];
    threads = strstr(which, "-2t") ? 2 : 1;
    sides[0] = found_in(dlopen("libc.so.6", RTLD_NOW));
    sides[1] = found_in(RTLD_DEFAULT);
    shared_fd = filled("shared.dat");
    excluded_fd = open("/bin/sh", O_RDONLY);

    pthread_t other;
    CHECK(threads == 1 || pthread_create(&other, NULL, measure, &workers[1]) == 0);
    measure(&workers[0]);
    CHECK(threads == 1 || pthread_join(other, NULL) == 0);
    printf("%.1f %d\n", median(workers[0].added, PAIRS), PAIRS * CALLS * threads);
    return 0;
}

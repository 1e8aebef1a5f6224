/* What the programs that trigger the rules have in common. Each takes the name of a pattern and a number. */
#ifndef PATTERNS_H
#define PATTERNS_H
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KIB = 1024, MIB = 1024 * KIB };

static char data[16 * MIB];

struct pattern {
    const char *name;
    void (*run)(long number);
};

#define PATTERN(run) {#run, run}

/* `patterns` ends with one that has no name. */
static inline void run_named(const struct pattern *patterns, int argc, char **argv) {
    CHECK(argc == 3);
    while (patterns->name && strcmp(patterns->name, argv[1]) != 0) patterns++;
    CHECK(patterns->name);
    patterns->run(atol(argv[2]));
}

static inline int create(const char *format, long number) {
    char name[64];
    snprintf(name, sizeof name, format, number);
    int fd = open(name, O_CREAT | O_RDWR, 0644);
    CHECK(fd >= 0);
    return fd;
}

/* A file of zeroes that costs no write. */
static inline int create_sized(const char *name, long size) {
    int fd = create(name, 0);
    CHECK(ftruncate(fd, size) == 0);
    return fd;
}

static inline void write_pieces(int fd, long count, long size, long start) {
    for (long piece = 0; piece < count; piece++) CHECK(pwrite(fd, data, size, start + piece * size) == size);
}

static inline void read_pieces(int fd, long count, long size, long start) {
    for (long piece = 0; piece < count; piece++) CHECK(pread(fd, data, size, start + piece * size) == size);
}

enum { SLOW_READS = 20 };

struct slow_source {
    int fd;
    long each_ms, once_ms;
};

static inline void *feed(void *argument) {
    struct slow_source *source = argument;
    for (int call = 0; call < SLOW_READS; call++) {
        usleep(1000 * (source->each_ms + (call == SLOW_READS / 2 ? source->once_ms : 0)));
        CHECK(write(source->fd, "x", 1) == 1);
    }
    return NULL;
}

/* A named pipe stands in for a slow server: each read waits `each_ms`, and one `once_ms` more. */
static inline void read_slowly(const char *name, long each_ms, long once_ms) {
    CHECK(mkfifo(name, 0644) == 0);
    struct slow_source source = {create(name, 0), each_ms, once_ms};
    pthread_t feeder;
    CHECK(pthread_create(&feeder, NULL, feed, &source) == 0);
    for (int call = 0; call < SLOW_READS; call++) CHECK(read(source.fd, data, 1) == 1);
    CHECK(pthread_join(feeder, NULL) == 0);
}

#endif

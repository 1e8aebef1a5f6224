/* I/O patterns of one process. The number turns each from sick to healthy. */
#include "patterns.h"

#include <dlfcn.h>
#include <signal.h>

static void write_in(long size) { write_pieces(create("out.dat", 0), 32 * MIB / (size + KIB), size, 0); }

static void read_in(long size) { read_pieces(create_sized("in.dat", 32 * MIB), 32 * MIB / (size + KIB), size, 0); }

static void print_flushing_every(long lines) {
    FILE *out = fopen("out.txt", "w");
    CHECK(out);
    for (long line = 1; line <= 20000; line++) {
        CHECK(fprintf(out, "step %ld\n", line) > 0);
        if (line % lines == 0) CHECK(fflush(out) == 0);
    }
    CHECK(fclose(out) == 0);
}

static void print_and_scan_with_buffer(long size) {
    FILE *file = fopen("out.txt", "w+");
    CHECK(file && setvbuf(file, size ? data : NULL, size ? _IOFBF : _IONBF, size) == 0);
    for (long line = 0; line < 5000; line++) CHECK(fprintf(file, "%7ld\n", line) == 8);
    rewind(file);
    for (long line = 0, seen; line < 5000; line++) CHECK(fscanf(file, "%ld", &seen) == 1 && seen == line);
    CHECK(fclose(file) == 0);
}

/* An odd step visits each of the 2,048 blocks once. */
static void read_blocks_by_step(long step) {
    int fd = create_sized("in.dat", 2048L * 16 * KIB);
    for (long turn = 0; turn < 2048; turn++) read_pieces(fd, 1, 16 * KIB, turn * step % 2048 * 16 * KIB);
}

static void write_after_header(long header) { write_pieces(create("out.dat", 0), 256, 64 * KIB, header); }

static void read_passes(long passes) {
    int fd = create_sized("in.dat", 8 * MIB);
    while (passes--) read_pieces(fd, 8, MIB, 0);
}

static void write_and_read_back(long passes) {
    int fd = create("scratch.dat", 0);
    while (passes--) {
        write_pieces(fd, 4, MIB, 0);
        read_pieces(fd, 4, MIB, 0);
    }
}

static void sync_every(long writes) {
    int fd = create("out.dat", 0);
    for (long done = 0; done < 40; done += writes) {
        write_pieces(fd, writes, 16 * KIB, done * 16 * KIB);
        CHECK(fsync(fd) == 0);
    }
}

static void spread_over_files(long files) {
    for (long file = 0; file < files; file++) {
        int fd = create("part%ld.dat", file);
        write_pieces(fd, 1, 100000 / files, 0);
        CHECK(close(fd) == 0);
    }
}

static void search_folders(long folders) {
    char name[64];
    for (long module = 0; module < 100; module++) {
        for (long folder = 1; folder < folders; folder++) {
            snprintf(name, sizeof name, "path%ld/module%ld.so", folder, module);
            CHECK(open(name, O_RDONLY) < 0);
        }
        CHECK(close(create("module%ld.so", module)) == 0);
    }
}

static void stall_once(long ms) { read_slowly("server", 0, ms); }

static void stall_always(long ms) { read_slowly("server", ms, 0); }

static void write_past_the_library(long mib) {
    int fd = create("out.dat", 0);
    write_pieces(fd, 8, MIB, 0);
    __typeof__(&pwrite) unwrapped = dlsym(dlopen("libc.so.6", RTLD_NOW), "pwrite");
    while (mib--) CHECK(unwrapped(fd, data, MIB, 0) == MIB);
}

static void end_by_signal(long number) {
    write_pieces(create("out.dat", 0), 1, MIB, 0);
    raise(number);
}

int main(int argc, char **argv) {
    static const struct pattern patterns[] = {
        PATTERN(write_in),
        PATTERN(read_in),
        PATTERN(print_flushing_every),
        PATTERN(print_and_scan_with_buffer),
        PATTERN(read_blocks_by_step),
        PATTERN(write_after_header),
        PATTERN(read_passes),
        PATTERN(write_and_read_back),
        PATTERN(sync_every),
        PATTERN(spread_over_files),
        PATTERN(search_folders),
        PATTERN(stall_once),
        PATTERN(stall_always),
        PATTERN(write_past_the_library),
        PATTERN(end_by_signal),
        {0},
    };
    run_named(patterns, argc, argv);
}

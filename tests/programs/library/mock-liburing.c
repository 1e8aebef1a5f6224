/* A liburing of -DVERSION=1 or 2 that carries nothing out, as a plug-in whose `run` submits to a ring of its own.
 * The ring ends where its mapping does, so that nobody can read past it. */
#include "files.h"

#include <errno.h>
#include <sys/mman.h>

enum { WRITE = 23, NOTHING_OF_DOUBLE_SIZE = 63 };
enum { DOUBLE_ENTRIES = 1 << 10, MIXED_ENTRIES = 1 << 19, MINIMUM_TIMEOUT = 1 << 15 };

struct entry {
    unsigned char operation;
    int fd;
    long offset, address;
    unsigned len;
    long rest[4];
};

struct ring {
    void *before_mask[2];
    const unsigned *mask;
    void *after_mask[4];
    struct entry *entries;
    unsigned head, tail;
    void *rest_of_both_queues[VERSION == 1 ? 10 : 15];
    unsigned flags;
    /* In place of the descriptor. */
    int version;
#if VERSION == 2
    unsigned features, padding[3];
#endif
};

void io_uring_queue_mmap(void) {}

int io_uring_submit(struct ring *ring) {
    CHECK(ring->version == VERSION);
    ring->head = ring->tail;
    return VERSION;
}

/* The four entries would write 1, 2, 4 and 8 bytes. Two places are queued. */
static struct ring *queue_writes(const char *name) {
    static const unsigned mask = 1;
    long page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    struct ring *ring = (struct ring *)(pages + page) - 1;
    *ring = (struct ring){.mask = &mask, .entries = (struct entry *)pages, .tail = 2, .version = VERSION};
    int fd = open_to_append(name);
    for (int place = 0; place < 4; place++) {
        ring->entries[place] = (struct entry){.operation = WRITE, .fd = fd, .len = 1 << place};
    }
    return ring;
}

#if VERSION == 1
void run(void) {
    CHECK(io_uring_submit(queue_writes("first.dat")) == VERSION);
}
#else
void io_uring_submit_and_wait_timeout(void) {}

int io_uring_submit_and_wait_min_timeout(struct ring *ring, void *results, int least, void *timeout,
                                         unsigned least_wait, void *signals) {
    if (!(ring->features & MINIMUM_TIMEOUT)) return -EINVAL;
    ring->head = ring->tail;
    return least_wait;
}

void run(void) {
    struct ring *ring = queue_writes("double.dat");
    ring->flags = DOUBLE_ENTRIES;
    CHECK(io_uring_submit(ring) == VERSION);

    /* The second half of this entry only looks like a write. */
    ring = queue_writes("mixed.dat");
    ring->flags = MIXED_ENTRIES;
    ring->entries[0].operation = NOTHING_OF_DOUBLE_SIZE;
    CHECK(io_uring_submit(ring) == VERSION);

    ring = queue_writes("timeout.dat");
    CHECK(io_uring_submit_and_wait_min_timeout(ring, NULL, 1, NULL, 7, NULL) == -EINVAL);
    ring->features = MINIMUM_TIMEOUT;
    CHECK(io_uring_submit_and_wait_min_timeout(ring, NULL, 1, NULL, 7, NULL) == 7);
}
#endif

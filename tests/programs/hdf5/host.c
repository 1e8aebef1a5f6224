/* Uses builds of plugin.c, and links no HDF5 itself.
 * usage: host both MODE ONE TWO     MODE is local, lazy, global or linked
 *        host each PLUGIN...
 *        host reload ONE
 *        host absent */
#include "check.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

struct plugin {
    void *handle;
    int64_t (*open_file)(const char *);
    void (*fill)(int64_t);
    int (*close_file)(int64_t), (*is_open)(int64_t);
};

static void *function(void *handle, const char *prefix, const char *name) {
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    void *found = dlsym(handle, symbol);
    CHECK(found);
    return found;
}

static struct plugin load(const char *path, int flags, const char *prefix) {
    void *handle = dlopen(path, flags);
    CHECK(handle);
    return (struct plugin){handle, function(handle, prefix, "open_file"), function(handle, prefix, "fill"),
                           function(handle, prefix, "close_file"), function(handle, prefix, "is_open")};
}

static void both(const char *mode, const char *first, const char *second) {
    int flags = strcmp(mode, "lazy") == 0 ? RTLD_LAZY : RTLD_NOW;
    struct plugin one = load(first, flags | (strcmp(mode, "global") == 0 ? RTLD_GLOBAL : 0), "one_");
    int64_t first_file = one.open_file("one.h5");
    struct plugin two = load(second, flags, "two_");
    int64_t second_file = two.open_file("two.h5");
    CHECK(first_file > 0 && first_file == second_file);
    two.fill(second_file), one.fill(first_file);
    CHECK(two.close_file(second_file) >= 0 && !two.is_open(second_file) && one.is_open(first_file));
    CHECK(one.close_file(first_file) >= 0 && !one.is_open(first_file));
}

static void each(char **paths) {
    for (char name[] = "1.h5"; *paths; paths++, name[0]++) {
        struct plugin one = load(*paths, RTLD_NOW, "one_");
        int64_t file = one.open_file(name);
        one.fill(file);
        CHECK(one.close_file(file) >= 0);
    }
}

static void reload(const char *path) {
    for (int round = 0; round < 3; round++) {
        struct plugin one = load(path, RTLD_NOW, "one_");
        CHECK(!dlsym(one.handle, "no_such_function"));
        int64_t file = one.open_file("one.h5");
        one.fill(file);
        CHECK(one.close_file(file) >= 0 && dlerror());

        Dl_info old;
        CHECK(dladdr(function(one.handle, "", "H5open"), &old));
        CHECK(dlclose(one.handle) == 0);
        /* Succeeds only if HDF5 is gone, and makes it load at another address. */
        CHECK(mmap(old.dli_fbase, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == old.dli_fbase);
    }
}

static void absent(void) {
    int (*close_file)(int64_t) = function(RTLD_DEFAULT, "", "H5Fclose");
    int (*put)(int, int, const int *) = function(RTLD_DEFAULT, "", "ncmpi_put_var_int");
    errno = EDOM;
    CHECK(close_file(1) == -1 && put(0, 0, NULL) < 0 && errno == EDOM && !dlerror());
}

int main(int argc, char **argv) {
    if (strcmp(argv[1], "both") == 0)
        both(argv[2], argv[3], argv[4]);
    else if (strcmp(argv[1], "each") == 0)
        each(argv + 2);
    else if (strcmp(argv[1], "reload") == 0)
        reload(argv[2]);
    else
        absent();
}

/* A library that does I/O while the loader holds its lock: as it is loaded, and as it is unloaded. */
#include "files.h"

__attribute__((constructor)) static void loaded(void) {
    append_bytes("plugin.dat", 1);
}

__attribute__((destructor)) static void unloaded(void) {
    append_bytes("plugin.dat", 2);
}

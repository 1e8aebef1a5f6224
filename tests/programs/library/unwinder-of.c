/* Load a plug-in, and print the file that it has got its unwinder from.
 * usage: unwinder-of PLUGIN */
#include "check.h"

#include <dlfcn.h>

int main(int argc, char **argv) {
    Dl_info found;
    void *plugin = dlopen(argv[1], RTLD_NOW);
    CHECK(plugin && dlsym(RTLD_DEFAULT, "_Unwind_Resume") == NULL);
    CHECK(dladdr(dlsym(plugin, "_Unwind_Resume"), &found));
    puts(found.dli_fname);
    return 0;
}

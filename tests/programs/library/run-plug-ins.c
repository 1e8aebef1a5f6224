/* Loads each argument privately, and then calls the `run` of each. */
#include "check.h"

#include <dlfcn.h>

int main(int count, char **arguments) {
    void *plugins[count];
    for (int at = 1; at < count; at++) CHECK(plugins[at] = dlopen(arguments[at], RTLD_LAZY | RTLD_LOCAL));
    for (int at = 1; at < count; at++) ((void (*)(void))dlsym(plugins[at], "run"))();
    return 0;
}

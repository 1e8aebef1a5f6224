/* Built with NAME, a plug-in that writes NAME.dat. Without, a program that runs those that it is given, in turn. */
#include "busy.h"

#include <dlfcn.h>

#ifdef NAME
void run(void) { write_busily(NAME ".dat"); }
#else
int main(int count, char **plugins) {
    for (int n = 1; n < count; n++) {
        void *plugin = dlopen(plugins[n], RTLD_NOW);
        CHECK(plugin);
        ((void (*)(void))dlsym(plugin, "run"))();
        CHECK(dlclose(plugin) == 0);
    }
    return 0;
}
#endif

/* Runs some Python, unloads it with libc's own dlclose, and goes on. */
#include "busy.h"

#include <dlfcn.h>

int main(void) {
    void *python = dlopen("libpython3.11.so.1.0", RTLD_NOW), *libc = dlopen("libc.so.6", RTLD_NOW);
    CHECK(python && libc);
    ((void (*)(void))dlsym(python, "Py_Initialize"))();
    const char *script = "with open('before.dat', 'wb', 0) as file: [file.write(b'x') for _ in range(20000)]";
    CHECK(((int (*)(const char *))dlsym(python, "PyRun_SimpleString"))(script) == 0);
    ((void (*)(void))dlsym(python, "Py_Finalize"))();
    CHECK(((int (*)(void *))dlsym(libc, "dlclose"))(python) == 0);
    write_busily("after.dat");
    return 0;
}

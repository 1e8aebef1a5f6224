/* Sends a program's calls of a static HDF5 through libiotrace. The linker's --wrap=X turns each call of X
 * into one of __wrap_X, and __real_X into X. */
#include "hdf5-symbols.h"

/* All arguments are integers or pointers, and no function has more than eleven: see pnetcdf/symbols.rs. */
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k
typedef long function(PARAMETERS);

/* `StaticSymbol` in dynlink/static_library.rs. */
struct symbol {
    function *called;
    void *address;
    const char *name;
};

void iotrace_static_hdf5(struct symbol *symbols, unsigned long count);

#define REAL(name) function __real_##name;
#define WEAK_REAL(name) __attribute__((weak)) REAL(name)
#define DECLARE(name) extern char name[];
#define WEAK_DECLARE(name) __attribute__((weak)) DECLARE(name)
WRAPPED(REAL) WRAPPED_IF_PRESENT(WEAK_REAL) CALLED(DECLARE) CALLED_IF_PRESENT(WEAK_DECLARE)

#define PLACE(name) place_of_##name,
enum { WRAPPED(PLACE) WRAPPED_IF_PRESENT(PLACE) };

#define WRAPPED_ROW(name) {__real_##name, __real_##name, #name},
#define CALLED_ROW(name) {0, name, #name},
static struct symbol symbols[] = {
    WRAPPED(WRAPPED_ROW) WRAPPED_IF_PRESENT(WRAPPED_ROW) CALLED(CALLED_ROW) CALLED_IF_PRESENT(CALLED_ROW)};

#define WRAP(name) \
    __attribute__((visibility("hidden"))) long __wrap_##name(PARAMETERS) { \
        return symbols[place_of_##name].called(a, b, c, d, e, f, g, h, i, j, k); \
    }
WRAPPED(WRAP) WRAPPED_IF_PRESENT(WRAP)

/* Before the program's own constructors, which may use HDF5. */
__attribute__((constructor(101))) static void hand_over(void) {
    iotrace_static_hdf5(symbols, sizeof symbols / sizeof *symbols);
}

/* Every program's first argument is `slow` or `fixed`. */
#include "check.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IS_SLOW (strcmp(argv[1], "slow") == 0)

enum { KIB = 1 << 10, MIB = 1 << 20 };

static char data[16 * MIB] __attribute__((aligned(4096)));

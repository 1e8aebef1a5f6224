/* Three steps, each with a checkpoint of which a thread writes half. The last region is never ended.
 * usage: regions [many] */
#include "files.h"

#include <iotrace.h>
#include <pthread.h>

static void *help(void *unused) {
    append_bytes("checkpoint.dat", 1000);
    return NULL;
}

int main(int count, char **arguments) {
    iotrace_region_end();
    append_bytes("outside.dat", 1);
    for (int step = 0; step < 3; step++) {
        iotrace_region_begin("step");
        append_bytes("log.dat", 10);
        iotrace_region_begin("check\"point\n");
        pthread_t helper;
        CHECK(pthread_create(&helper, NULL, help, NULL) == 0 && pthread_join(helper, NULL) == 0);
        help(NULL);
        iotrace_region_end();
        iotrace_region_end();
    }
    iotrace_region_begin("last");
    for (int n = 0; count > 1 && n < 5000; n++) {
        char name[16];
        sprintf(name, "%d", n);
        iotrace_region_begin(name);
        append_bytes("many.dat", 1);
        iotrace_region_end();
    }
    append_bytes("last.dat", 7);
    usleep(20000);
    return 0;
}

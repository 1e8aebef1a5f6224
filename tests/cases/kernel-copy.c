// copy_file_range and sendfile read one file and write another, and they move the file positions.
//
// expect: source.dat POSIX_BYTES_READ 12288
// expect: ranged.dat POSIX_BYTES_WRITTEN 8196
// expect: ranged.dat POSIX_MAX_BYTE_WRITTEN 8195
// expect: sent.dat POSIX_BYTES_WRITTEN 4096
#include "check.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(void) {
    static char data[12288], back[8192];
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = i % 251;
    int source = open("source.dat", O_CREAT | O_RDWR, 0644);
    int ranged = open("ranged.dat", O_CREAT | O_RDWR, 0644);
    int sent = open("sent.dat", O_CREAT | O_RDWR, 0644);
    CHECK(pwrite(source, data, sizeof data, 0) == sizeof data);
    CHECK(copy_file_range(source, NULL, ranged, NULL, 8192, 0) == 8192);
    CHECK(write(ranged, "tail", 4) == 4);
    CHECK(sendfile(sent, source, NULL, 1 << 20) == 4096);
    CHECK(pread(ranged, back, 8192, 0) == 8192 && memcmp(back, data, 8192) == 0);
    CHECK(pread(sent, back, 8192, 0) == 4096 && memcmp(back, data + 8192, 4096) == 0);
    return 0;
}

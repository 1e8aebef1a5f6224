// Descriptors that came over a socket, through /dev/fd, or from a folder deeper than PATH_MAX are counted.
//
// expect: passed.dat POSIX_BYTES_WRITTEN 111
// expect: passed.dat POSIX_MAX_BYTE_WRITTEN 110
// expect: deep.dat POSIX_BYTES_WRITTEN 7
#include "files.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

static int through_a_socket(int fd) {
    int ends[2];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct iovec byte = {(char[]){'x'}, 1};
    struct msghdr message = {NULL, 0, &byte, 1, control, sizeof control, 0};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    *rights = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && sendmsg(ends[0], &message, 0) == 1);
    CHECK(close(fd) == 0 && recvmsg(ends[1], &message, 0) == 1);
    return *(int *)memcpy(&fd, CMSG_DATA(rights), sizeof fd);
}

int main(void) {
    char name[256] = {0};
    int fd = open("passed.dat", O_CREAT | O_WRONLY, 0644);
    write_bytes(fd, 100);
    fd = through_a_socket(fd);
    write_bytes(fd, 10);
    snprintf(name, sizeof name, "/dev/fd/%d", fd);
    append_bytes(name, 1);

    memset(name, 'd', 255);
    for (int i = 0; i < 20; i++)
        CHECK(mkdir(name, 0755) == 0 && chdir(name) == 0);
    append_bytes("deep.dat", 7);
    return 0;
}

// Each kind of call that moves no data has its counter, and a failed one counts only as a failure of its kind.
//
// expect: data POSIX_OPENS 1
// expect: data POSIX_CLOSES 1
// expect: data POSIX_FSYNCS 1
// expect: data POSIX_FDSYNCS 1
// expect: data POSIX_SYNCS 2
// expect: data POSIX_RESIZES 2
// expect: data POSIX_ALLOCATES 1
// expect: data POSIX_ADVISES 1
// expect: data POSIX_LOCKS 3
// expect: data POSIX_SETATTRS 3
// expect: data POSIX_STATS 2
// expect: data POSIX_LOOKUPS 1
// expect: data POSIX_MAPPED_BYTES 4096
// expect: data POSIX_RENAME_SOURCES 1
// expect: data POSIX_META_CALLS 17
// expect: data POSIX_FAILED_WRITES 1
// expect: data POSIX_FAILED_OTHERS 1
// expect: data POSIX_WRITES 0
// expect: moved POSIX_RENAME_TARGETS 1
// expect: moved POSIX_UNLINKS 1
// expect: link POSIX_LINKS 1
// expect: link POSIX_LOOKUPS 1
// expect: folder POSIX_MKDIRS 1
// expect: folder POSIX_READDIRS 3
// expect: folder POSIX_UNLINKS 1
// expect: missing POSIX_FAILED_OPENS 1
// expect: missing POSIX_FAILED_STATS 2
// expect: missing POSIX_FAILED_NOT_FOUND 3
// expect: missing POSIX_META_CALLS 0
// expect: missing STDIO_FAILED_OPENS 1
#include "check.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int main(void) {
    struct stat status;
    struct statx extended;
    struct flock lock = {.l_type = F_WRLCK};
    char target[16];
    int fd = open("data", O_CREAT | O_RDWR, 0644);
    CHECK(!fsync(fd) && !fdatasync(fd) && !sync_file_range(fd, 0, 0, 0));
    CHECK(!ftruncate(fd, 100) && !truncate("data", 4096) && !posix_fallocate(fd, 0, 4096));
    CHECK(!posix_fadvise(fd, 0, 0, POSIX_FADV_NORMAL));
    CHECK(!flock(fd, LOCK_EX) && !lockf(fd, F_LOCK, 0) && !fcntl(fd, F_SETLK, &lock));
    CHECK(!chmod("data", 0600) && !fchown(fd, -1, -1) && !utimensat(AT_FDCWD, "data", NULL, 0));
    CHECK(!fstatat(fd, "", &status, AT_EMPTY_PATH) && !statx(AT_FDCWD, "data", 0, STATX_SIZE, &extended));
    CHECK(!access("data", R_OK) && !msync(mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0), 4096, MS_SYNC));
    CHECK(pwrite(fd, "x", 1, -1) == -1 && ftruncate(fd, -1) == -1);
    CHECK(!close(fd) && !rename("data", "moved") && !unlink("moved"));
    CHECK(!symlink("moved", "link") && readlink("link", target, sizeof target) == 5);

    CHECK(!mkdir("folder", 0755));
    DIR *folder = opendir("folder");
    CHECK(readdir(folder) && readdir(folder) && !readdir(folder) && !closedir(folder) && !rmdir("folder"));

    CHECK(open("missing", O_RDONLY) == -1 && stat("missing", &status) && access("missing", F_OK));
    CHECK(!fopen("missing", "r"));
    return 0;
}

// Calls in which libc asks the file system by itself, past every other wrapper, are counted too.
//
// expect: tree POSIX_LISTINGS 3
// expect: tree POSIX_WALKED 10
// expect: tree POSIX_FILE_SYSTEM_STATS 2
// expect: one POSIX_WALKED 1
// expect: one POSIX_REALPATHS 2
// expect: two POSIX_STATS 1
// expect: two POSIX_META_CALLS 4
// expect: missing POSIX_FAILED_STATS 2
// expect: pipe POSIX_LINKS 1
#include "files.h"

#include <dirent.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

static int visits;

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place) {
    visits++;
    return 0;
}

int main(void) {
    char path[4096];
    glob_t found;
    struct dirent **entries;
    struct statx status;
    CHECK(mkdir("tree", 0755) == 0 && mkdir("tree/branch", 0755) == 0);
    append_bytes("tree/one", 1);
    CHECK(close(open_to_append("tree/branch/two")) == 0);

    CHECK(glob("tree/*/t*", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    CHECK(glob("tree/*.none", 0, NULL, &found) == GLOB_NOMATCH);
    CHECK(scandir("tree", &entries, NULL, NULL) == 4);
    CHECK(nftw("tree", visit, 8, FTW_PHYS) == 0 && nftw("tree", visit, 8, FTW_CHDIR) == 0 && visits == 8);
    /* A folder is returned before and after its entries. */
    FTS *walk = fts_open((char *[]){"tree", NULL}, FTS_PHYSICAL, NULL);
    while (fts_read(walk))
        visits++;
    CHECK(fts_close(walk) == 0 && visits == 14);

    CHECK(realpath("tree/one", path) && canonicalize_file_name("tree/one") && !realpath("missing", path));
    CHECK(getxattr("missing", "user.a", path, sizeof path) < 0);
    CHECK(statvfs("tree", &(struct statvfs){0}) == 0 && statfs("tree", &(struct statfs){0}) == 0);
    CHECK(syscall(SYS_statx, AT_FDCWD, "tree/branch/two", 0, STATX_SIZE, &status) == 0);
    CHECK(mkfifo("pipe", 0600) == 0);
    return 0;
}

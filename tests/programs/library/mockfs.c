/* A pass-through FUSE file system that behaves like a networked one.
 * usage: mockfs BACKING MOUNT [FUSE options]
 *
 *   LATENCY_US=N       Every request takes that much longer.
 *   UNCACHED=1         No page or attribute cache, so that two mounts of one folder act as two nodes.
 *   QUOTA=1            Writes are accepted and dropped, and EDQUOT comes at close or fsync, as on NFS and Lustre.
 *   NO_RENAME_FLAGS=1  A rename with flags gives EINVAL, as on NFS.
 *   NO_LINKS=1         link gives EPERM, as on file systems without hard links.
 *
 * flock is local to a mount, as on GPFS. The attribute lustre.lov is served from the backing file's user.lustre.lov.
 */
#define FUSE_USE_VERSION 31
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse3/fuse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef struct fuse_file_info File;

static int backing, latency_us, uncached, quota, no_rename_flags, no_links;
/* Whether a write was dropped, by descriptor. */
static char over_quota[1 << 16];

/* The backing folder is the working folder. */
static const char *backing_path(const char *path) { return path[1] ? path + 1 : "."; }

/* Turns the result of a system call into FUSE's, after the latency. */
static int answer(long result) {
    int status = result < 0 ? -errno : (int)result;
    if (latency_us) usleep(latency_us);
    return status;
}

static void *start(struct fuse_conn_info *connection, struct fuse_config *config) {
    config->use_ino = config->hard_remove = 1;
    config->direct_io = uncached;
    config->entry_timeout = config->attr_timeout = !uncached;
    /* The kernel has applied the caller's umask already. */
    umask(0);
    if (fchdir(backing)) abort();
    return NULL;
}

static int create_file(const char *path, mode_t mode, File *file) {
    int fd = answer(open(backing_path(path), file->flags & ~O_DIRECT, mode));
    if (fd < 0) return fd;
    file->fh = fd;
    over_quota[fd] = 0;
    return 0;
}

static int open_file(const char *path, File *file) { return create_file(path, 0, file); }

static int read_at(const char *path, char *out, size_t len, off_t at, File *file) {
    return answer(pread(file->fh, out, len, at));
}

static int write_at(const char *path, const char *bytes, size_t len, off_t at, File *file) {
    over_quota[file->fh] = quota;
    return answer(quota ? (long)len : pwrite(file->fh, bytes, len, at));
}

static int flush(const char *path, File *file) { return over_quota[file->fh] ? -EDQUOT : 0; }

static int sync_file(const char *path, int only_data, File *file) {
    answer(0);
    return flush(path, file);
}

static int release(const char *path, File *file) { return close(file->fh); }

static int list_folder(const char *path, void *out, fuse_fill_dir_t add, off_t at, File *file,
                       enum fuse_readdir_flags flags) {
    DIR *folder = opendir(backing_path(path));
    if (!folder) return answer(-1);
    for (struct dirent *entry; (entry = readdir(folder));) add(out, entry->d_name, NULL, 0, 0);
    return answer(closedir(folder));
}

static int make_folder(const char *path, mode_t mode) { return answer(mkdir(backing_path(path), mode)); }

static int remove_name(const char *path) { return answer(remove(backing_path(path))); }

static int rename_to(const char *path, const char *to, unsigned flags) {
    if (flags && no_rename_flags) return -EINVAL;
    return answer(renameat2(backing, backing_path(path), backing, backing_path(to), flags));
}

static int hard_link(const char *path, const char *to) {
    return no_links ? -EPERM : answer(link(backing_path(path), backing_path(to)));
}

static int soft_link(const char *target, const char *path) { return answer(symlink(target, backing_path(path))); }

static int read_link(const char *path, char *out, size_t room) {
    int len = answer(readlink(backing_path(path), out, room - 1));
    if (len < 0) return len;
    out[len] = 0;
    return 0;
}

static int get_status(const char *path, struct stat *out, File *file) {
    return answer(file ? fstat(file->fh, out) : lstat(backing_path(path), out));
}

static int get_attribute(const char *path, const char *name, char *out, size_t room) {
    if (strcmp(name, "lustre.lov")) return -ENODATA;
    return answer(getxattr(backing_path(path), "user.lustre.lov", out, room));
}

static int set_mode(const char *path, mode_t mode, File *file) {
    return answer(file ? fchmod(file->fh, mode) : chmod(backing_path(path), mode));
}

static int set_size(const char *path, off_t len, File *file) {
    return answer(file ? ftruncate(file->fh, len) : truncate(backing_path(path), len));
}

static int set_times(const char *path, const struct timespec times[2], File *file) {
    if (file) return answer(futimens(file->fh, times));
    return answer(utimensat(backing, backing_path(path), times, AT_SYMLINK_NOFOLLOW));
}

static const struct fuse_operations operations = {
    .init = start,
    .create = create_file,
    .open = open_file,
    .read = read_at,
    .write = write_at,
    .flush = flush,
    .fsync = sync_file,
    .release = release,
    .readdir = list_folder,
    .mkdir = make_folder,
    .unlink = remove_name,
    .rmdir = remove_name,
    .rename = rename_to,
    .link = hard_link,
    .symlink = soft_link,
    .readlink = read_link,
    .getattr = get_status,
    .getxattr = get_attribute,
    .chmod = set_mode,
    .truncate = set_size,
    .utimens = set_times,
};

static int setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }

int main(int argc, char **argv) {
    if (argc < 3 || (backing = open(argv[1], O_RDONLY | O_DIRECTORY)) < 0) {
        fputs("usage: mockfs BACKING MOUNT [FUSE options]\n", stderr);
        return 2;
    }
    latency_us = setting("LATENCY_US");
    uncached = setting("UNCACHED");
    quota = setting("QUOTA");
    no_rename_flags = setting("NO_RENAME_FLAGS");
    no_links = setting("NO_LINKS");
    argv[1] = argv[0];
    return fuse_main(argc - 1, argv + 1, &operations, NULL);
}

/* Writes 100 bytes to before.dat, cuts itself off in some way, and writes 10 to after.dat.
 * usage: jailed setuid | chroot | chroot-exec | pid-namespace  [child] [kill] */
#include "files.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

static int argc;
static char **argv;

static int is_asked(const char *word) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], word) == 0)
            return 1;
    return 0;
}

/* Only the child returns. */
static void go_on_in_child(void) {
    pid_t child = fork();
    CHECK(child >= 0);
    if (child > 0) {
        int status;
        CHECK(waitpid(child, &status, 0) == child && (status == 0 || is_asked("kill")));
        exit(0);
    }
}

int main(int count, char **words) {
    argc = count, argv = words;
    append_bytes("before.dat", 100);
    int after = open_to_append("after.dat");
    if (is_asked("child"))
        go_on_in_child();
    if (is_asked("setuid"))
        CHECK(setuid(65534) == 0);
    if (is_asked("pid-namespace")) {
        CHECK(unshare(CLONE_NEWPID) == 0);
        /* The first process of a namespace can't kill itself. */
        go_on_in_child();
    }
    if (is_asked("chroot") || is_asked("chroot-exec"))
        CHECK(mkdir("jail", 0755) == 0 && chroot("jail") == 0 && chdir("/") == 0);
    if (is_asked("chroot-exec"))
        execl("/missing", "missing", (char *)NULL);
    go_on_in_child();
    write_bytes(after, 10);
    if (is_asked("kill"))
        raise(SIGKILL);
    return 0;
}

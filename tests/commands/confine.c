/* confine HOW PROGRAM [ARGUMENT]...: runs a program as a container or a login might.
   HOW is `nobody`, or what a seccomp filter does to perf_event_open: `allow`, `kill` or an error number. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int install_filter(const char *how)
{
    unsigned verdict = strcmp(how, "allow") == 0  ? SECCOMP_RET_ALLOW
                       : strcmp(how, "kill") == 0 ? SECCOMP_RET_KILL_PROCESS
                                                  : SECCOMP_RET_ERRNO | atoi(how);
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, verdict),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int count, char **words)
{
    if (count > 2 && !(strcmp(words[1], "nobody") == 0 ? setuid(65534) : install_filter(words[1])))
        execvp(words[2], words + 2);
    perror("confine");
    return 99;
}

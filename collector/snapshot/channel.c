#include "collector/snapshot/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/clock.h"
#include "collector/spool/config.h"

union control {
    struct cmsghdr aligned;
    char bytes[CMSG_SPACE(sizeof(struct wg_attached))];
};

/* A socket's path is short, so the folder is named by a descriptor. */
static int open_channel(const char *folder, bool listens)
{
    int place = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    bool is_own = place >= 0 && fstat(place, &status) == 0 && status.st_uid == geteuid();
    int channel = is_own ? socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0) : -1;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" WG_BROKER_SOCKET,
             place);
    const struct sockaddr *any = (const struct sockaddr *)&address;
    bool has_failed = channel < 0 || (listens ? bind(channel, any, sizeof address) ||
                                                    chmod(address.sun_path, S_IRUSR | S_IWUSR) ||
                                                    listen(channel, SOMAXCONN)
                                              : connect(channel, any, sizeof address) != 0);
    if (has_failed && channel >= 0)
        close(channel);
    if (place >= 0)
        close(place);
    return has_failed ? -1 : channel;
}

int wg_channel_listen(const char *folder)
{
    return open_channel(folder, true);
}

int wg_channel_connect(const char *folder)
{
    return open_channel(folder, false);
}

bool wg_channel_send(int channel, const void *message, size_t size, struct wg_attached files)
{
    union control control = {0};
    struct iovec part = {(void *)message, size};
    struct msghdr header = {.msg_iov = &part, .msg_iovlen = 1};
    size_t file_bytes = files.manifest < 0 ? 0 : (files.contents < 0 ? 1 : 2) * sizeof(int);
    if (file_bytes > 0) {
        header.msg_control = &control;
        header.msg_controllen = CMSG_SPACE(file_bytes);
        control.aligned = (struct cmsghdr){CMSG_LEN(file_bytes), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(&control.aligned), &files, file_bytes);
    }
    return TEMP_FAILURE_RETRY(sendmsg(channel, &header, MSG_NOSIGNAL)) == (ssize_t)size;
}

static bool await_message(int channel, double timeout_s)
{
    enum { LONGEST_POLL_MS = 1000000 };
    double deadline_s = wg_clock_s() + timeout_s;
    for (struct pollfd watched = {channel, POLLIN, 0};;) {
        double left_ms = (deadline_s - wg_clock_s()) * 1e3;
        int wait_ms = left_ms <= 0 ? 0 : left_ms < LONGEST_POLL_MS ? left_ms + 1 : LONGEST_POLL_MS;
        int ready = poll(&watched, 1, wait_ms);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return ready > 0;
        if (ready == 0 && left_ms <= 0) {
            errno = ETIMEDOUT;
            return false;
        }
    }
}

bool wg_channel_receive(int channel, void *message, size_t size, struct wg_attached *files,
                        double timeout_s)
{
    struct wg_attached came = WG_NOTHING_ATTACHED;
    if (files)
        *files = came;
    if (channel < 0 || !await_message(channel, timeout_s))
        return false;
    union control control = {0};
    struct iovec part = {message, size};
    struct msghdr header = {.msg_iov = &part,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    ssize_t received = TEMP_FAILURE_RETRY(recvmsg(channel, &header, MSG_CMSG_CLOEXEC));
    if (received >= 0 && CMSG_FIRSTHDR(&header) && control.aligned.cmsg_type == SCM_RIGHTS)
        memcpy(&came, CMSG_DATA(&control.aligned), control.aligned.cmsg_len - CMSG_LEN(0));
    bool is_whole = received == (ssize_t)size;
    if (is_whole && files)
        *files = came;
    else
        wg_attached_close(&came);
    errno = is_whole ? 0 : ECONNRESET;
    return is_whole;
}

void wg_attached_close(struct wg_attached *files)
{
    if (files->manifest >= 0)
        close(files->manifest);
    if (files->contents >= 0)
        close(files->contents);
    *files = WG_NOTHING_ATTACHED;
}

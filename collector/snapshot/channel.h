/* Messages of a fixed size over a local socket, each with up to two open files. Nothing here raises
 * a signal or ends the process, so a collector may use it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* -1 where there is none. */
struct wg_attached {
    int manifest, contents;
};

#define WG_NOTHING_ATTACHED ((struct wg_attached){-1, -1})

/* The broker's socket in a spool folder, however long its path. Each gives -1 on failure. */
int wg_channel_listen(const char *folder);
int wg_channel_connect(const char *folder);

bool wg_channel_send(int channel, const void *message, size_t size, struct wg_attached files);

/* False if the other end has gone, or said nothing for `timeout_s`; then errno is ETIMEDOUT. With
 * `files` NULL, any that come are closed. */
bool wg_channel_receive(int channel, void *message, size_t size, struct wg_attached *files,
                        double timeout_s);

void wg_attached_close(struct wg_attached *files);

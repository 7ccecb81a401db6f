#include "collector/snapshot/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/guest/driver.h"
#include "collector/guest/spool_writer.h"

enum { PATIENCE_S = 600 };

static int ask(const char *folder, enum wg_broker_service service, int device, uint64_t arena_bytes,
               struct wg_attached files)
{
    const struct wg_spool_device *gpu = wg_driver_device(device);
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    struct wg_broker_request request = {service, getpid(), arena_bytes,
                                        .has_visible_devices = visible != NULL};
    if (gpu)
        memcpy(request.uuid, gpu->device.uuid, sizeof request.uuid);
    if (visible)
        snprintf(request.visible_devices, sizeof request.visible_devices, "%s", visible);
    int channel = wg_channel_connect(folder);
    if (channel < 0 || wg_channel_send(channel, &request, sizeof request, files))
        return channel;
    close(channel);
    return -1;
}

int wg_broker_ask(const char *folder, enum wg_broker_service service, int device,
                  struct wg_attached files)
{
    return ask(folder, service, device, 0, files);
}

int wg_broker_borrow_arena(int device, uint64_t *bytes)
{
    struct wg_broker_reply reply = {0};
    struct wg_attached files;
    int channel = ask(wg_spool_folder(), WG_BROKER_LEND_ARENA, device, 0, WG_NOTHING_ATTACHED);
    wg_channel_receive(channel, &reply, sizeof reply, &files, PATIENCE_S);
    if (channel >= 0)
        close(channel);
    *bytes = reply.arena_bytes;
    return files.manifest;
}

void wg_broker_keep_arena(int device, int file, uint64_t bytes)
{
    int channel =
        ask(wg_spool_folder(), WG_BROKER_KEEP_ARENA, device, bytes, (struct wg_attached){file, -1});
    if (channel >= 0)
        close(channel);
}

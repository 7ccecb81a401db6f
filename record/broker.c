#include "record/broker.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/rank.h"
#include "collector/spool/config.h"
#include "record/host_memory.h"
#include "record/progress.h"
#include "record/signals.h"

enum { REQUEST_S = 5, VACANCY_S = 10, STORING_S = 900, POLL_NS = 1000000, MAX_WAITING = 512 };
enum { IDLE_MS = 2000 }; /* After so long without a snapshot, memory is no longer kept for one. */

struct waiting {
    struct wg_broker_request request;
    int manifest;
};

struct wg_broker {
    struct wg_broker_options options;
    struct wg_worker_setup setup;
    pthread_t thread;
    atomic_bool has_ended;
    int listener, stop, store;
    struct wg_crew crews[WG_MAX_DEVICES];
    size_t crew_count;
    struct waiting *waiting;
    size_t waiting_count;
    uint32_t next_ticket;
};

static bool sees_same_gpus(const struct wg_broker_request *a, const struct wg_broker_request *b)
{
    return a->has_visible_devices == b->has_visible_devices &&
           strcmp(a->visible_devices, b->visible_devices) == 0;
}

/* The first crew has started ahead, with warpgauge's own view of the GPUs. */
static struct wg_crew *crew_for(struct wg_broker *broker, const struct wg_broker_request *request)
{
    for (size_t i = 0; i < broker->crew_count; i++)
        if (strcmp(broker->crews[i].gpu.uuid, request->uuid) == 0)
            return &broker->crews[i];
    struct wg_crew *crew = &broker->crews[MIN(broker->crew_count, WG_MAX_DEVICES - 1)];
    if (crew->gpu.uuid[0] || !sees_same_gpus(&crew->gpu, request))
        wg_crew_dismiss(crew, true);
    crew->setup = &broker->setup;
    crew->gpu = *request;
    broker->crew_count = crew - broker->crews + 1;
    return crew;
}

static void start_ahead(struct wg_broker *broker)
{
    struct wg_crew *crew = broker->crews;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    crew->setup = &broker->setup;
    crew->gpu.has_visible_devices = visible != NULL;
    snprintf(crew->gpu.visible_devices, sizeof crew->gpu.visible_devices, "%s",
             visible ? visible : "");
    for (int role = 0; role < WG_ROLES; role++)
        if (broker->options.handler.roles >> role & 1)
            wg_crew_start(crew, role);
}

static void warm_up(struct wg_broker *broker, const struct wg_broker_request *request)
{
    WG_AUTO_FREE struct wg_job *job = wg_allocate(1, sizeof *job);
    for (int role = 0; role < WG_ROLES; role++)
        if (broker->options.handler.roles >> role & 1)
            wg_crew_send(crew_for(broker, request), role, job, WG_NOTHING_ATTACHED);
}

static bool vacate(struct wg_broker *broker, const struct wg_broker_request *request)
{
    bool has_vacated = false;
    for (size_t i = 0; i < broker->crew_count; i++)
        if (!request->uuid[0] || strcmp(broker->crews[i].gpu.uuid, request->uuid) == 0)
            has_vacated |= wg_crew_dismiss(&broker->crews[i], true);
    return has_vacated;
}

/* The ranks of a job share their node's memory, and each may have a broker. */
static uint64_t store_limit_bytes(const struct wg_broker *broker)
{
    uint64_t stored = MAX(lseek(broker->store, 0, SEEK_END), 0);
    if (broker->options.store_limit_bytes)
        return broker->options.store_limit_bytes;
    return (stored + wg_host_memory_available("")) / (wg_job_size() > 1 ? 4 : 2);
}

static enum wg_replay_outcome replay(struct wg_broker *broker,
                                     const struct wg_broker_request *request,
                                     struct wg_manifest *manifest, struct wg_attached files)
{
    const struct wg_snapshot_handler *handler = &broker->options.handler;
    enum wg_replay_outcome outcome =
        handler->handle(handler->context, crew_for(broker, request), request->pid, manifest, files);
    wg_progress_clear();
    return outcome;
}

static struct wg_broker_reply take_snapshot(struct wg_broker *broker,
                                            const struct wg_broker_request *request,
                                            struct wg_attached *files)
{
    struct wg_broker_reply reply = {WG_REPLAY_HOPELESS, .first_ticket = broker->next_ticket};
    struct wg_manifest manifest;
    if (!wg_manifest_open(files->manifest, &manifest))
        return reply;
    for (size_t i = 0; i < manifest.step_count; i++)
        manifest.steps[i].ticket = broker->next_ticket++;
    if (manifest.head->arena_bytes) {
        reply.outcome = replay(broker, request, &manifest, *files);
    } else if (broker->waiting_count < MAX_WAITING) {
        *WG_APPEND(broker->waiting, broker->waiting_count) =
            (struct waiting){*request, files->manifest};
        files->manifest = -1;
        reply.outcome = WG_REPLAY_TRUSTED;
    }
    wg_manifest_close(&manifest);
    return reply;
}

static void keep_arena(struct wg_crew *crew, uint64_t bytes, struct wg_attached *files)
{
    if (crew->arena_bytes || files->manifest < 0)
        return;
    crew->arena = files->manifest;
    crew->arena_bytes = bytes;
    files->manifest = -1;
}

static void lend_arena(struct wg_crew *crew, int channel)
{
    struct wg_broker_reply reply = {.arena_bytes = crew->arena_bytes};
    struct wg_attached files = {crew->arena_bytes ? crew->arena : -1, -1};
    crew->arena_bytes = 0;
    wg_channel_send(channel, &reply, sizeof reply, files);
    wg_attached_close(&files);
}

static void await_close(const struct wg_broker *broker, int channel, int patience_s)
{
    struct pollfd watched[] = {{channel, POLLIN, 0}, {broker->stop, POLLIN, 0}};
    poll(watched, WG_COUNT(watched), patience_s * 1000);
}

static void answer(struct wg_broker *broker, int channel)
{
    struct wg_broker_request request;
    struct wg_broker_reply reply = {0};
    struct wg_attached files;
    if (!wg_channel_receive(channel, &request, sizeof request, &files, REQUEST_S))
        return;
    request.uuid[sizeof request.uuid - 1] = '\0';
    request.visible_devices[sizeof request.visible_devices - 1] = '\0';
    if (request.service == WG_BROKER_WARM_UP)
        warm_up(broker, &request);
    else if (request.service == WG_BROKER_VACATE)
        reply.has_vacated = vacate(broker, &request);
    else if (request.service == WG_BROKER_STORE)
        reply.store_limit_bytes = store_limit_bytes(broker);
    else if (request.service == WG_BROKER_REPLAY)
        reply = take_snapshot(broker, &request, &files);
    else if (request.service == WG_BROKER_KEEP_ARENA)
        keep_arena(crew_for(broker, &request), request.arena_bytes, &files);
    wg_attached_close(&files);
    if (request.service == WG_BROKER_LEND_ARENA) {
        lend_arena(crew_for(broker, &request), channel);
        return;
    }
    bool lends_store = request.service == WG_BROKER_STORE;
    wg_channel_send(channel, &reply, sizeof reply,
                    (struct wg_attached){lends_store ? broker->store : -1, -1});
    if (lends_store || request.service == WG_BROKER_VACATE)
        await_close(broker, channel, lends_store ? STORING_S : VACANCY_S);
}

static void replay_waiting(struct wg_broker *broker)
{
    for (size_t i = 0; i < broker->waiting_count; i++) {
        struct waiting *snapshot = &broker->waiting[i];
        struct wg_manifest manifest;
        if (wg_manifest_open(snapshot->manifest, &manifest))
            replay(broker, &snapshot->request, &manifest,
                   (struct wg_attached){snapshot->manifest, broker->store});
        wg_manifest_close(&manifest);
        close(snapshot->manifest);
    }
}

static void *serve(void *context)
{
    struct wg_broker *broker = context;
    struct pollfd watched[] = {{broker->stop, POLLIN, 0}, {broker->listener, POLLIN, 0}};
    start_ahead(broker);
    for (int ready = 0; ready >= 0 && !watched[0].revents;) {
        ready = TEMP_FAILURE_RETRY(poll(watched, WG_COUNT(watched), ready ? IDLE_MS : -1));
        for (size_t i = 0; ready == 0 && i < broker->crew_count; i++)
            wg_crew_trim(&broker->crews[i]);
        int channel = watched[1].revents && !watched[0].revents
                          ? accept4(broker->listener, NULL, NULL, SOCK_CLOEXEC)
                          : -1;
        if (channel >= 0) {
            answer(broker, channel);
            close(channel);
        }
    }
    close(broker->listener);
    replay_waiting(broker);
    close(broker->store);
    for (size_t i = 0; i < WG_MAX_DEVICES; i++)
        wg_crew_dismiss(&broker->crews[i], false);
    broker->has_ended = true;
    return NULL;
}

struct wg_error *wg_broker_start(const struct wg_broker_options *options,
                                 struct wg_broker **started)
{
    struct wg_broker *broker = wg_allocate(1, sizeof *broker);
    broker->options = *options;
    broker->setup =
        (struct wg_worker_setup){options->replay_program, options->spool_folder,
                                 .shows_progress = !options->is_silent && isatty(STDERR_FILENO)};
    broker->next_ticket = 1;
    broker->stop = eventfd(0, EFD_CLOEXEC);
    broker->store = memfd_create("warpgauge-snapshots", MFD_CLOEXEC);
    broker->listener = wg_channel_listen(options->spool_folder);
    if (broker->stop >= 0 && broker->store >= 0 && broker->listener >= 0 &&
        !(errno = pthread_create(&broker->thread, NULL, serve, broker))) {
        *started = broker;
        return NULL;
    }
    struct wg_error *error =
        wg_error_from_errno("cannot listen for snapshots in %s", options->spool_folder);
    close(broker->stop);
    close(broker->store);
    close(broker->listener);
    free(broker);
    return error;
}

int wg_broker_finish(struct wg_broker *broker, bool is_interrupted)
{
    int interruption = 0;
    broker->setup.is_cancelled = is_interrupted;
    eventfd_write(broker->stop, 1);
    while (!broker->has_ended) {
        struct wg_signal came = wg_signals_await(POLL_NS);
        interruption = came.asks_to_stop ? came.number : interruption;
        broker->setup.is_cancelled = is_interrupted || interruption;
    }
    pthread_join(broker->thread, NULL);
    return interruption;
}

void wg_broker_destroy(struct wg_broker *broker)
{
    if (!broker)
        return;
    for (size_t i = 0; i < WG_MAX_DEVICES; i++)
        wg_crew_dismiss(&broker->crews[i], true);
    close(broker->stop);
    free(broker->waiting);
    free(broker);
}

#include "collector/snapshot/room.h"

#include <glob.h>
#include <libgen.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "collector/guest/driver.h"
#include "collector/guest/spool_writer.h"
#include "collector/snapshot/request.h"

/* The margin is for what the driver takes without a call that says how much: code, stacks and
 * graphs. Two contexts and a trace's buffers take 1.2 GB on an H100. */
static const uint64_t margin_bytes = UINT64_C(2) << 30, replay_bytes = UINT64_C(3) << 29;
static const double freshness_s = 0.05, patience_s = 60;

/* Starting the replay processes again costs half a second, so a program that keeps asking is told
 * what is really free beside their contexts. It then asks for less, never for too much. */
enum { MOST_VACATED_QUERIES = 3, MAX_BROKERS = 64, AMPLE_COPIES = 8 };
static atomic_int vacated_queries;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct estimate {
    uint64_t safe_bytes; /* That may be allocated without asking the driver again. */
    double taken_s;
} estimates[WG_MAX_DEVICES];

static _Thread_local int held[MAX_BROKERS], held_count;

static uint64_t measure_free_bytes(void)
{
    size_t free_bytes = 0, total_bytes;
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    wg_driver.cuThreadExchangeStreamCaptureMode(&mode);
    wg_driver.cuMemGetInfo(&free_bytes, &total_bytes);
    wg_driver.cuThreadExchangeStreamCaptureMode(&mode);
    return free_bytes;
}

uint64_t wg_room_for_copies(uint64_t bytes)
{
    int device = wg_driver_current_device(), mode = CU_COMPUTEMODE_PROHIBITED;
    wg_driver.cuDeviceGetAttribute(&mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device);
    uint64_t free_bytes = mode == CU_COMPUTEMODE_DEFAULT ? measure_free_bytes() : 0;
    return (free_bytes - MIN(free_bytes, margin_bytes + replay_bytes)) /
           roundup(bytes + 1, WG_GPU_PAGE_BYTES);
}

void wg_room_warm_up(void)
{
    static atomic_flag has_asked = ATOMIC_FLAG_INIT;
    int device = wg_driver_current_device();
    if (device < 0 || atomic_flag_test_and_set(&has_asked) || wg_room_for_copies(0) == 0)
        return;
    int channel = wg_broker_ask(wg_spool_folder(), WG_BROKER_WARM_UP, device, WG_NOTHING_ATTACHED);
    if (channel >= 0)
        close(channel);
}

static bool vacate_one(const char *folder, int device)
{
    struct wg_broker_reply reply = {0};
    int channel = held_count < MAX_BROKERS
                      ? wg_broker_ask(folder, WG_BROKER_VACATE, device, WG_NOTHING_ATTACHED)
                      : -1;
    if (channel >= 0)
        held[held_count++] = channel;
    return wg_channel_receive(channel, &reply, sizeof reply, NULL, patience_s) && reply.has_vacated;
}

/* The ranks of a job may each have a broker, and share a GPU. All take them in the same order. */
static bool vacate(int device)
{
    char own[WG_PATH_BYTES], pattern[2 * WG_PATH_BYTES + sizeof "/" WG_FOLDER_PREFIX "*"];
    snprintf(own, sizeof own, "%s", wg_spool_folder());
    char *end = pattern;
    for (const char *parent = dirname(own); *parent; *end++ = *parent++)
        if (strchr("\\*?[", *parent))
            *end++ = '\\';
    memcpy(end, "/" WG_FOLDER_PREFIX "*", sizeof "/" WG_FOLDER_PREFIX "*");
    glob_t folders = {0};
    glob(pattern, GLOB_ONLYDIR, NULL, &folders);
    bool has_vacated = false, has_met_own = false;
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        has_vacated |= vacate_one(folders.gl_pathv[i], device);
        has_met_own |= strcmp(folders.gl_pathv[i], wg_spool_folder()) == 0;
    }
    globfree(&folders);
    return (!has_met_own && vacate_one(wg_spool_folder(), device)) || has_vacated;
}

/* Asking the driver takes 30 us, which is many times an allocation from a pool. */
static bool surely_fits(int device, uint64_t bytes)
{
    struct estimate *estimate = &estimates[device];
    pthread_mutex_lock(&lock);
    bool fits = wg_clock_s() < estimate->taken_s + freshness_s && bytes <= estimate->safe_bytes;
    estimate->safe_bytes -= fits ? bytes : 0;
    pthread_mutex_unlock(&lock);
    return fits;
}

void wg_room_claim(uint64_t bytes)
{
    int device = bytes ? wg_driver_current_device() : -1;
    if (bytes == 0 || (device >= 0 && surely_fits(device, bytes)))
        return;
    uint64_t free_bytes = device >= 0 ? measure_free_bytes() : 0;
    uint64_t left = free_bytes - MIN(free_bytes, bytes);
    pthread_mutex_lock(&lock);
    if (device >= 0)
        estimates[device] = (struct estimate){
            (left - MIN(left, margin_bytes + replay_bytes)) / AMPLE_COPIES, wg_clock_s()};
    pthread_mutex_unlock(&lock);
    /* Processes that are only starting have yet to take their share. */
    if (left < margin_bytes + replay_bytes)
        vacate(device);
}

bool wg_room_is_ample(uint64_t copies)
{
    return copies >= AMPLE_COPIES && vacated_queries < MOST_VACATED_QUERIES;
}

bool wg_room_reclaim(void)
{
    bool has_vacated = vacate_one(wg_spool_folder(), wg_driver_current_device());
    wg_room_release();
    return has_vacated;
}

void wg_room_claim_for_query(void)
{
    if (vacated_queries < MOST_VACATED_QUERIES)
        vacated_queries += vacate(wg_driver_current_device());
}

void wg_room_release(void)
{
    while (held_count > 0)
        close(held[--held_count]);
}

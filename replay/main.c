/* The replay process. It may fault, hang or be killed without harm to the profiled program. */
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/heap.h"
#include "base/memory.h"
#include "collector/guest/spool_writer.h"
#include "replay/gpu.h"
#include "replay/page_pool.h"
#include "replay/report.h"
#include "replay/roles.h"

enum { SPOOL_BUFFER_BYTES = 16 << 20 };

static const struct wg_role *const roles[WG_ROLES] = {
    [WG_ROLE_COUNT] = &wg_counter, [WG_ROLE_TRACE] = &wg_tracer, [WG_ROLE_PROVE] = &wg_prover};

/* The broker has asked for a vast stack, only to move this process's libraries away from the
 * addresses that programs use. Threads would inherit its size. */
static void restore_stack_size(void)
{
    enum { STACK_BYTES = 8 << 20 };
    struct rlimit limit;
    pthread_attr_t usual;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur > STACK_BYTES) {
        limit.rlim_cur = STACK_BYTES;
        setrlimit(RLIMIT_STACK, &limit);
    }
    pthread_attr_init(&usual);
    pthread_attr_setstacksize(&usual, STACK_BYTES);
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
}

static bool start(enum wg_replay_role role)
{
    static unsigned char spool_buffer[SPOOL_BUFFER_BYTES];
    wg_spool_set_buffer(spool_buffer, sizeof spool_buffer);
    const struct wg_collector_config *config = wg_config_load();
    return config && wg_spool_begin(WG_REPLAY_PREFIX, false) && wg_replay_driver_load() &&
           roles[role]->start(config) && wg_cuda.cuInit(0) == CUDA_SUCCESS;
}

static struct wg_trial *receive_done(uint32_t count)
{
    struct wg_trial *trials = wg_allocate(count, sizeof *trials);
    for (uint32_t i = 0; i < count; i++)
        if (!wg_channel_receive(STDIN_FILENO, &trials[i], sizeof *trials, NULL, INFINITY))
            _exit(1);
    return trials;
}

static atomic_bool has_results, is_terminated;

/* When the program is killed, warpgauge terminates all its children. Finished results come first.
 */
static void terminate(int number)
{
    is_terminated = true;
    if (!has_results)
        _exit(128 + number);
}

/* The results are written while the program goes on, unless this process is about to be ended. */
static void end_job(struct wg_job_report *end)
{
    has_results = true;
    end->is_spooling = !end->is_last;
    if (end->is_spooling)
        wg_report_send(end);
    wg_spool_flush();
    wg_report_send(end->is_spooling ? &(struct wg_job_report){.event = WG_JOB_SPOOLED} : end);
    has_results = false;
    if (is_terminated)
        terminate(SIGTERM);
}

static void serve(enum wg_replay_role role, bool has_started)
{
    static struct wg_job job;
    struct wg_attached files;
    while (wg_channel_receive(STDIN_FILENO, &job, sizeof job, &files, INFINITY)) {
        struct wg_job_report end = {.event = WG_JOB_ENDED};
        WG_AUTO_FREE struct wg_trial *done = receive_done(job.done_count);
        job.done = done;
        bool is_open = has_started ? wg_replay_gpu_open(job.uuid, roles[role]->warm_up, &end)
                                   : wg_job_fail(&end, WG_REPLAY_HOPELESS,
                                                 "the replay process could not start CUDA");
        if (files.manifest < 0) {
            wg_page_pool_reclaim(false);
            continue;
        }
        struct wg_stage stage = {0};
        if (is_open && wg_stage_open(&stage, files, role == WG_ROLE_PROVE, &end))
            roles[role]->run(&stage, &job, &end);
        if (is_open)
            wg_stage_close(&stage);
        wg_attached_close(&files);
        end_job(&end);
        if (end.is_last)
            return;
    }
}

int main(int argc, char **argv)
{
    enum wg_replay_role role = 0;
    while (role < WG_ROLES && (argc != 2 || strcmp(argv[1], wg_replay_role_name(role)) != 0))
        role++;
    if (role == WG_ROLES) {
        fputs(WG_REPLAY_PROGRAM " is started by warpgauge, and has no use on its own\n", stderr);
        return 2;
    }
    /* A core file would hold the user's data. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGTERM, terminate);
    restore_stack_size();
    wg_heap_keep_freed();
    serve(role, start(role));
    _exit(0); /* NVIDIA's tools crash in their exit handlers unless they are wound down. */
}

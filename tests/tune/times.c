/* Prints the microseconds of every launch of some kernels, timed as `warpgauge tune` times them.
 * One process that sweeps its own parameters so yields a whole table for one start of CUDA. */
#include <stdio.h>

#include "cli/command.h"
#include "cli/option.h"
#include "db/profile.h"
#include "record/session.h"

static void print_launch(const struct wg_launch *launch, void *context)
{
    (void)context;
    printf("%.3f\n", launch->duration_ns / 1e3);
}

static struct wg_error *print_times(const char *path, const char *kernels, char *const *command)
{
    struct wg_session session = {command, path, true, WG_TIMES_ONLY, .is_detached = true};
    struct wg_outcome outcome;
    struct wg_profile *profile;
    WG_TRY(wg_option_pattern("KERNELS", kernels, session.filter.kernel));
    WG_TRY(wg_session_run(&session, &outcome));
    WG_TRY(wg_profile_open(&path, 1, &profile));
    struct wg_error *error = wg_profile_each_launch(profile, print_launch, NULL);
    wg_profile_close(profile);
    return error;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s SCRATCH_PROFILE KERNELS PROGRAM [ARG...]\n", argv[0]);
        return WG_EXIT_USAGE;
    }
    return wg_command_finish(print_times(argv[1], argv[2], argv + 3));
}

/* One run of the program with a collector injected, and the spool folder that it fills. */
#pragma once

#include "collector/spool/config.h"
#include "db/plan.h"
#include "record/broker.h"
#include "record/child.h"

struct wg_pass_run {
    enum wg_pass pass;
    struct wg_collector_config config;
    char *collector, *spool_folder;
    bool keeps_spool;
    struct wg_planned_launch *targets; /* As many as the configuration says. */

    /* With a handler, a broker runs beside the program. */
    struct wg_broker_options replay;
    struct wg_broker *broker;
};

/* Finds the libraries, and makes a folder that only the user can enter: in the temporary folder, or
 * as a lasting one below `kept_in`. Whatever the result, the caller clears *run. */
struct wg_error *wg_pass_prepare(enum wg_pass pass, const char *kept_in, struct wg_pass_run *run);
void wg_pass_clear(struct wg_pass_run *run);

/* Finds the replay program, and with `traces` the Sanitizer API. */
struct wg_error *wg_pass_prepare_replay(struct wg_pass_run *run, bool traces);

void wg_pass_add_target(struct wg_pass_run *run, const struct wg_planned_class *class);

/* `child` lacks its variables and its test for being done. */
struct wg_error *wg_pass_execute(struct wg_pass_run *run, struct wg_child child,
                                 struct wg_outcome *outcome);

/* Where spools go unless they are kept. */
const char *wg_temporary_folder(void);

/* One run of the program with a collector injected, and the spool folder that it fills. */
#pragma once

#include "collector/spool/config.h"
#include "db/plan.h"
#include "record/child.h"

struct wg_pass_run {
    enum wg_pass pass;
    struct wg_collector_config config;
    char *collector, *spool_folder;
    bool keeps_spool;
};

/* Finds the libraries, and makes a folder that only the user can enter: in the temporary folder, or
 * as a lasting one below `kept_in`. Whatever the result, the caller clears *run. */
struct wg_error *wg_pass_prepare(enum wg_pass pass, const char *kept_in, struct wg_pass_run *run);
void wg_pass_clear(struct wg_pass_run *run);

/* `child` lacks its variables and its test for being done. `plan` is for the trace pass. */
struct wg_error *wg_pass_execute(struct wg_pass_run *run, const struct wg_plan *plan,
                                 struct wg_child child, struct wg_outcome *outcome);

/* Where spools go unless they are kept. */
const char *wg_temporary_folder(void);

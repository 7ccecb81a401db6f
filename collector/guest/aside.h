/* The collector's own work on the GPU. It runs on a thread of its own, so that it leaves no mark on
 * the state that the driver and CUPTI keep for the call that the program is in. */
#pragma once

#include "collector/guest/driver.h"

/* Set while a thread runs the collector's code, whose driver calls come back as callbacks. */
extern _Thread_local bool wg_is_in_collector;

/* Runs `work` with `context` current, and waits for it. False if no thread could be started. */
bool wg_run_aside(CUcontext context, void (*work)(void *argument), void *argument);

/* Starts a thread that takes none of the program's signals, and does not wait for it. */
bool wg_run_detached(void *(*work)(void *argument), void *argument);

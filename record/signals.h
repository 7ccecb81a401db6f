/* The signals that reach warpgauge while it runs a program or saves a profile. They are held back
 * and asked for, so no handler runs. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* Says that the process that the user started has died. Nobody else has a use for it. */
#define WG_ORPHANED_SIGNAL SIGRTMAX

/* Calls may nest. */
void wg_signals_hold(void);
void wg_signals_release(void);

/* For a new process that is to become the program: gives it the mask that warpgauge was given. */
void wg_signals_restore(void);

struct wg_signal {
    int number;          /* 0 if none came in time. */
    bool asks_to_stop;   /* Not so SIGUSR1, say, by which a job scheduler asks for a checkpoint. */
    bool is_for_program; /* To be passed on. What a terminal sends, the program has had itself. */
};

struct wg_signal wg_signals_await(long timeout_ns);

/* Takes all that have come, and returns one that asks to stop, or 0. */
int wg_signals_pending(void);

/* A result of waitpid as a shell gives it: WG_SIGNAL_STATUS plus the signal if one killed. */
enum { WG_SIGNAL_STATUS = 128 };
int wg_shell_status(int wait_status);

/* Runs `work` in a second process and returns its result. SIGKILL to this one then still leaves
 * somebody to end the program and to save the profile. */
int wg_run_guarded(int (*work)(void *context), void *context);

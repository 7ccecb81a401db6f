/* A subcommand is one file, cli/commands/NAME.c, that defines wg_command_NAME. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { WG_EXIT_SUCCESS = 0, WG_EXIT_FAILURE = 1, WG_EXIT_USAGE = 2 };

struct wg_command {
    const char *name;
    const char *summary; /* One line of `warpgauge --help`. */
    size_t position;     /* In that list, from 0. */
    /* argv[0] is "warpgauge NAME", ready for getopt_long. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

/* Prints the error on stderr and destroys it. Returns the exit status, which is 0 for NULL. */
int wg_command_finish(struct wg_error *error);

/* Prints the complaint, if any, and where to find help. Returns WG_EXIT_USAGE. */
int wg_command_misused(const char *command, const char *format, ...) WG_PRINTF(2);

/* As wg_command_misused, with the message of an error, which may be empty. Destroys the error. */
int wg_command_refuse(const char *command, struct wg_error *error);

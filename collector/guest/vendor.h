/* NVIDIA's libraries are opened at run time, since they must be those of the machine that runs.
 * Each is a struct of function pointers, made from a list of names by the two macros here. */
#pragma once

#include <stdbool.h>

#define WG_VENDOR_MEMBER(name) __typeof__(name) *name;
#define WG_VENDOR_NAME(name) WG_VENDOR_QUOTE(name),
#define WG_VENDOR_QUOTE(name) #name /* After expansion: cuda.h maps names to their versions. */

/* Fills `functions` from the NULL-terminated `names`. On failure it closes the spool, with the
 * cause. */
bool wg_vendor_load(const char *library, const char *const *names, void *functions);

/* A function that only some versions of a loaded library have, or NULL. */
void *wg_vendor_find(const char *library, const char *name);

bool wg_vendor_is_loaded(const char *library);

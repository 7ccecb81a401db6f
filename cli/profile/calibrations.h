/* Adds calibrations to a profile that has just been recorded. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Puts a calibration for each of the profile's GPUs into it, from `store` or if that is NULL the
 * default one. With `may_measure`, GPUs that have none are calibrated first. */
struct wg_error *wg_profile_add_calibrations(const char *path, const char *store, bool may_measure);

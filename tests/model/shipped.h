/* The calibrations that ship with the product. */
#pragma once

#include "db/calibration.h"
#include "tests/base/testing.h"

static inline struct wg_calibration *shipped(const char *gpu)
{
    struct wg_calibration *calibration;
    assert_null(wg_calibration_choose(WG_TESTS_DIR "/../db/reference/calibration.db", gpu, NULL,
                                      &calibration));
    return calibration;
}

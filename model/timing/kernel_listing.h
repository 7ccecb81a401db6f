/* Makes the listing of a recorded kernel from its machine code, its counts and its trace. */
#pragma once

#include "model/timing/listing.h"

/* The caller frees `steps`. */
struct wg_listing wg_listing_create(const struct wg_kernel *kernel);

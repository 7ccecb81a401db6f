/* The warp sample holds only the start of long warps. So its replay takes later loads to miss L1,
 * and knows nothing of lines that a loop comes back to. The line sample shows both. */
#pragma once

#include "model/traffic/usage.h"

/* Lowers the misses of loads whose block has used their line shortly before. `turn_requests` of a
 * warp are in flight together. */
void wg_credit_block_reuse(const struct wg_cache_sim *sim, uint32_t turn_requests,
                           struct wg_site_usage *sites);

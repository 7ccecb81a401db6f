/* Memory that is kept from one snapshot to the next. The driver wipes what is freed while other
 * work runs, and the program's kernels were measured up to 17% slower meanwhile. */
#pragma once

#include "collector/guest/driver.h"

/* Memory outside the pool, which the caller releases. */
CUresult wg_pages_create(uint64_t bytes, bool is_host, CUmemGenericAllocationHandle *memory);

/* The size of the next piece with which to cover `bytes`. A piece can only be mapped whole. */
uint64_t wg_page_pool_piece_bytes(uint64_t bytes);

CUresult wg_page_pool_take(uint64_t piece_bytes, bool is_host, CUmemGenericAllocationHandle *piece);

/* Says that no piece is mapped any more. They are freed unless it `keeps` them and they are few. */
void wg_page_pool_reclaim(bool keeps);

/* Three-way comparison, for qsort. */
#pragma once

/* -1, 0 or 1, for qsort. */
#define WG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

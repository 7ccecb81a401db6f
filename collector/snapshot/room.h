/* Sharing the GPU's memory with the replay processes, so that they never cost the program an
 * allocation. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* How many copies of `bytes` fit on the current GPU, beside the replay's contexts and a margin. 0
 * if it admits only one process. */
uint64_t wg_room_for_copies(uint64_t bytes);

/* Whether memory for so many copies may be held between snapshots. */
bool wg_room_is_ample(uint64_t copies);

/* Frees what the replay holds on the current GPU. False if that was nothing. */
bool wg_room_reclaim(void);

/* Has the replay processes start their contexts, if there is room for them. */
void wg_room_warm_up(void);

/* Call before a driver call that takes `bytes`. If those leave less than the margin, the replay
 * processes end, also those of the user's other profiles, and stay away until wg_room_release. */
void wg_room_claim(uint64_t bytes);

/* The same before the program asks how much is free, so that it gets the answer it would alone. */
void wg_room_claim_for_query(void);
void wg_room_release(void);

/* The collector's side of a conversation with the broker. */
#pragma once

#include "collector/snapshot/channel.h"
#include "collector/snapshot/protocol.h"

/* Sends a request about the GPU with this ordinal, or -1 for all, to the broker of a spool folder.
 * Returns the connection, which the caller closes, or -1. */
int wg_broker_ask(const char *folder, enum wg_broker_service service, int device,
                  struct wg_attached files);

/* The arena that the broker has kept for a GPU, and its size; or -1. */
int wg_broker_borrow_arena(int device, uint64_t *bytes);
void wg_broker_keep_arena(int device, int file, uint64_t bytes);

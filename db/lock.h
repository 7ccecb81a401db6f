/* The right to update a file, on file systems with or without locking calls. Private to db/.
 *
 * The lock is the folder PATH.lock, and the one file in it is the holder's new version of PATH,
 * named after its process and host. So taking a lock from a holder that is gone means removing that
 * file, which cannot hit another's. Should the holder be alive after all, it has nothing left to
 * rename, and fails rather than undo someone's update. */
#pragma once

#include "base/error.h"

/* Waits for the lock. On success *new_version names an empty file, and the caller frees it. */
struct wg_error *wg_lock_take(const char *path, char **new_version);

/* Removes the new version, unless it has been renamed. */
void wg_lock_release(const char *new_version);

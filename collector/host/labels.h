/* Texts that go into the spool once, and are then referred to by number. Thread-safe. */
#pragma once

#include <stdint.h>

/* 0 for an empty text, and once there are too many. */
uint32_t wg_label(const char *text);

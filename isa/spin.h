/* Recognises a spin-wait: a loop that asks memory the same question until another thread changes
 * the answer. Its time depends on that thread, and on nothing that a trace shows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `loop` is the code of `count` instructions, from the head of a loop to its branch back. */
bool wg_is_spin_wait(const unsigned char *loop, size_t count, uint32_t architecture);

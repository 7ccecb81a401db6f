/* The calling thread's return addresses. A stack is unwound once. From then on it is recognised by
 * reading the places where its return addresses lay, which takes a few ns for each. Thread-safe. */
#pragma once

#include <stdint.h>

void wg_stacks_start(void);

/* Spools the stack if it is new. 0 if it cannot be unwound, or too many have been. */
uint32_t wg_stack_here(void);

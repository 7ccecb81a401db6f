/* An instrumented launch needs the GPU to itself, but waiting for that can hang a program: during
 * stream capture, or while a kernel waits for work that the program has yet to launch. Every launch
 * passes this gate, and a thread may close it when that is safe. */
#pragma once

#include "collector/guest/calls.h"

/* Call on entering and on leaving every watched driver call, in the same thread. */
void wg_gate_enter(enum wg_api_kind kind);
void wg_gate_leave(enum wg_api_kind kind, CUresult result);

/* Keeps other threads from launching until wg_gate_leave, and waits for the context to go idle.
 * Returns NULL, or a clause that says why that could not be done. */
const char *wg_gate_close(CUcontext context, double patience_s);

/* Runs `work` while no other thread is at the gate or launching, if that can be had within a few
 * seconds, and otherwise beside them. The GPU may be busy. */
void wg_gate_alone(void (*work)(void));

/* False if the context is still busy after `patience_s`, or has failed. */
bool wg_gate_await(CUcontext context, double patience_s);

/* Says that queued work may not finish by itself. */
void wg_gate_suspect(void);

/* True if a launch into this stream only adds a node to a graph. */
bool wg_gate_is_capturing(CUstream stream);

/* Runs `work` unless the gate is closed. */
void wg_gate_if_open(void (*work)(void));

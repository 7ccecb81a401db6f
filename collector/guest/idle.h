/* Waiting for all work of a context, but not for ever. */
#pragma once

#include "collector/guest/driver.h"

/* False if the context is still busy after `patience_s`, or has failed. */
bool wg_await_idle(CUcontext context, double patience_s);

#include "record/progress.h"

#include <stdbool.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/terminal.h"

#define ERASE_LINE "\r\033[K"

static const double delay_s = 1, period_s = 0.25;
static double began_s, shown_s;

void wg_progress_show(const char *activity)
{
    double now_s = wg_clock_s();
    began_s = began_s > 0 ? began_s : now_s;
    if (now_s < began_s + delay_s || now_s < shown_s + period_s)
        return;
    WG_AUTO_FREE char *safe = wg_terminal_text(activity);
    fprintf(stderr, ERASE_LINE "warpgauge: %s, %.0f s", safe, now_s - began_s);
    shown_s = now_s;
}

void wg_progress_clear(void)
{
    if (shown_s > 0)
        fputs(ERASE_LINE, stderr);
    began_s = shown_s = 0;
}

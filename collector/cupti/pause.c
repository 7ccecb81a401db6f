#include "collector/cupti/pause.h"

#include "base/clock.h"
#include "collector/cupti/api.h"
#include "collector/guest/spool_writer.h"
#include "collector/snapshot/choice.h"

static atomic_bool is_next_disturbed;

struct wg_pause wg_pause_begin(void)
{
    struct wg_pause pause = {.start_s = wg_clock_s()};
    wg_cupti.cuptiGetTimestamp(&pause.start_ns);
    return pause;
}

void wg_pause_end(struct wg_pause pause)
{
    struct wg_spool_interval interval = {pause.start_ns, pause.start_ns};
    wg_cupti.cuptiGetTimestamp(&interval.end_ns);
    wg_spool_write(WG_RECORD_PAUSE, &interval, sizeof interval, NULL, 0);
    wg_choice_spend(wg_clock_s() - pause.start_s);
}

void wg_pause_disturb_next(void)
{
    is_next_disturbed = true;
}

bool wg_pause_has_disturbed(void)
{
    return is_next_disturbed && atomic_exchange(&is_next_disturbed, false);
}

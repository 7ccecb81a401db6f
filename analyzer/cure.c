#include "analyzer/cure.h"

#include "base/memory.h"

static const char INDEPENDENT_THREADS[] =
    "Threads do not depend on which others share their block or warp.";
static const char INDEPENDENT_STEPS[] =
    "The loop's steps stay independent, or form a sum that may round differently.";

static const struct {
    const char *name; /* NULL where it is a trial's. */
    const char *condition;
} cures[WG_CURES] = {
    [WG_CURE_RESTRICT] = {NULL, "These arrays never overlap: in no launch is anything stored "
                                "through one of the pointers and reached through another."},
    [WG_CURE_BLOCK_SHAPE] = {NULL, INDEPENDENT_THREADS},
    [WG_CURE_SWAP_AXES] = {NULL, INDEPENDENT_THREADS},
    [WG_CURE_COARSEN] = {NULL, "No thread reads what another writes in the same launch."},
    [WG_CURE_LOAD_AHEAD] = {NULL, "No step of the loop stores to a place that was loaded ahead."},
    [WG_CURE_SPLIT_LOOP] = {"split-loop", INDEPENDENT_STEPS},
    [WG_CURE_INTERLEAVE] = {"interleave", INDEPENDENT_STEPS},
    [WG_CURE_TILE] = {"tile", NULL},
    [WG_CURE_REDUCE_ATOMICS] = {"reduce-atomics", "The atomics may take effect in any order, and "
                                                  "sums may round differently."},
    [WG_CURE_GRID_CONSTANT] = {"grid-constant", "The kernel never writes to that parameter."},
    [WG_CURE_FLOAT_MATH] = {"float-math", "Single precision is enough: results will differ in "
                                          "their last bits."},
    [WG_CURE_REORDER] = {"reorder", NULL},
    [WG_CURE_GLOBAL_TABLE] = {"global-table", NULL},
    [WG_CURE_DEVICE_MEMORY] = {"device-memory", "The host does not use the array while the "
                                                "kernels run."},
    [WG_CURE_FUSE] = {"fuse", "Each thread needs only the values that it computed itself."},
    [WG_CURE_PIN_MEMORY] = {"pin-memory",
                            "Each buffer is allocated once, and kept for all its copies."},
    [WG_CURE_DROP_COPY] = {"drop-copy", "Neither side changes the data between the copies."},
    [WG_CURE_DROP_SYNC] = {"drop-sync", "The host needs no result between these launches, and they "
                                        "stay in one stream."},
    [WG_CURE_GRAPH] = {"graph",
                       "Each round makes the launches of the one that was captured, and the host "
                       "only starts them. A graph keeps the arguments that it captured."},
};

const char *wg_cure_name(enum wg_cure cure)
{
    return cures[cure].name ? cures[cure].name : wg_trial_cure_name((enum wg_trial_cure)cure);
}

char *wg_cure_names(uint32_t set, const char *separator)
{
    char *names = wg_format("%s", "");
    for (int cure = 0; cure < WG_CURES; cure++) {
        if (set & WG_CURE_BIT(cure)) {
            WG_AUTO_FREE char *before = names;
            names = wg_format("%s%s%s", before, *before ? separator : "", wg_cure_name(cure));
        }
    }
    return names;
}

const char *wg_cure_condition(enum wg_cure cure)
{
    return cures[cure].condition;
}

const char *wg_evidence_name(enum wg_evidence evidence)
{
    static const char *const names[] = {"predicted", "measured", "bound"};
    return names[evidence];
}

const char wg_load_fence_advice[] =
    "Put asm volatile(\"\" ::: \"memory\") after the loads, or nvcc may move each back to its use.";

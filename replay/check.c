#include "replay/check.h"

#include "base/clock.h"
#include "base/memory.h"
#include "replay/report.h"
#include "replay/steps.h"

/* One sum of floating-point atomics may come out alike in most runs, so a quick kernel gets many.
 */
enum { LEAST_RUNS = 5, MOST_RUNS = 64, VARIED_PER_UNEXPLAINED = 4 };
static const double patience_s = 0.25;

struct evidence {
    uint64_t first;
    bool has_matched, has_varied;
};

struct tally {
    size_t varied, unexplained, strays;
};

static struct tally add_run(const struct wg_stage *stage, struct evidence *chunks, bool is_first)
{
    struct tally tally = {0};
    for (size_t i = 0; i < stage->manifest.chunk_count; i++) {
        const struct wg_snapshot_chunk *real = &stage->manifest.chunks[i];
        uint64_t value = stage->digests[i].value;
        struct evidence *chunk = &chunks[i];
        chunk->first = is_first ? value : chunk->first;
        chunk->has_matched |= value == real->after;
        chunk->has_varied |= value != chunk->first;
        bool is_unexplained = !chunk->has_matched && !chunk->has_varied;
        tally.varied += chunk->has_varied;
        tally.unexplained += is_unexplained;
        tally.strays += is_unexplained && (value == real->before || real->after == real->before);
    }
    return tally;
}

static bool differs(struct wg_job_report *end)
{
    return wg_job_fail(end, WG_REPLAY_UNTRUSTED,
                       "its replay left other results than its launch, as when it uses function "
                       "pointers or memory that something else changes meanwhile");
}

/* Where floating-point atomics make many chunks vary, a few may well come out alike in every replay
 * and yet differ from the launch. But both must have changed them. */
bool wg_check_whole(struct wg_stage *stage, struct wg_job_report *end)
{
    WG_AUTO_FREE struct evidence *chunks = wg_allocate(stage->manifest.chunk_count, sizeof *chunks);
    double deadline_s = wg_clock_s() + patience_s;
    for (int run = 0; run < (wg_clock_s() < deadline_s ? MOST_RUNS : LEAST_RUNS); run++) {
        if (run > 0 &&
            !wg_job_check(end, wg_steps_rewind_to(stage, stage->manifest.step_count), "run it"))
            return false;
        if (!wg_job_check(end, wg_stage_digest(stage), "compare its results"))
            return false;
        struct tally tally = add_run(stage, chunks, run == 0);
        if (tally.strays == 0 && tally.unexplained <= tally.varied / VARIED_PER_UNEXPLAINED) {
            end->trust = run == 0 ? WG_TRUST_WHOLE : WG_TRUST_UNORDERED;
            return true;
        }
    }
    return differs(end);
}

bool wg_check_part(struct wg_stage *stage, struct wg_job_report *end)
{
    if (!wg_job_check(end, wg_stage_digest(stage), "compare its results"))
        return false;
    for (size_t i = 0; i < stage->manifest.chunk_count; i++) {
        const struct wg_snapshot_chunk *real = &stage->manifest.chunks[i];
        if (real->after == real->before && stage->digests[i].value != real->before)
            return differs(end);
    }
    end->trust = WG_TRUST_PART;
    return true;
}

#include "analyzer/diff/candidate.h"

#include <math.h>
#include <string.h>

#include "base/compare.h"
#include "base/memory.h"

static char *without_template_arguments(const char *name)
{
    char *stem = wg_allocate(strlen(name) + 1, 1), *out = stem;
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        if (depth == 0)
            *out++ = *name;
        depth -= *name == '>' && depth > 0;
    }
    return stem;
}

struct wg_diff_candidate wg_candidate_of(const struct wg_kernel_report *kernel)
{
    const struct wg_geometry *geometry = &kernel->recorded->geometry;
    double threads = (double)wg_geometry_blocks(geometry) * wg_geometry_threads(geometry);
    return (struct wg_diff_candidate){.kernel = kernel,
                                      .stem = without_template_arguments(kernel->name),
                                      .log_bytes = log2(1 + kernel->ideal_sectors),
                                      .log_threads = log2(1 + threads)};
}

/* In doublings. A cure changes the threads more readily than the bytes that they ask for. */
static double work_distance(const struct wg_diff_candidate *a, const struct wg_diff_candidate *b)
{
    double bytes = fabs(a->log_bytes - b->log_bytes);
    return isfinite(bytes) ? bytes : fabs(a->log_threads - b->log_threads);
}

static const char *unqualified(const char *stem)
{
    const char *colon = strrchr(stem, ':');
    return colon ? colon + 1 : stem;
}

/* The share of two names that lies in their common start and end. */
static double name_likeness(const struct wg_diff_candidate *left,
                            const struct wg_diff_candidate *right)
{
    const char *a = unqualified(left->stem), *b = unqualified(right->stem);
    size_t a_length = strlen(a), b_length = strlen(b), start = 0, end = 0;
    size_t shortest = a_length < b_length ? a_length : b_length;
    while (start < shortest && a[start] == b[start])
        start++;
    while (start + end < shortest && a[a_length - 1 - end] == b[b_length - 1 - end])
        end++;
    return shortest ? 2.0 * (start + end) / (a_length + b_length) : 0;
}

int wg_candidates_compare(const struct wg_diff_candidate *a, const struct wg_diff_candidate *b,
                          enum wg_match match)
{
    const struct wg_geometry *left = &a->kernel->recorded->geometry,
                             *right = &b->kernel->recorded->geometry;
    int order = 0;
    switch (match) {
    case WG_MATCH_REQUEST:
        return WG_COMPARE((uintptr_t)a->rename, (uintptr_t)b->rename);
    case WG_MATCH_LAUNCH:
        order = memcmp(left->grid, right->grid, sizeof left->grid);
        order = order ? order : memcmp(left->block, right->block, sizeof left->block);
        return order ? order : strcmp(a->kernel->name, b->kernel->name);
    case WG_MATCH_NAME:
        return strcmp(a->kernel->name, b->kernel->name);
    case WG_MATCH_TEMPLATE:
        return strcmp(a->stem, b->stem);
    default:
        return 0;
    }
}

bool wg_candidates_match(const struct wg_diff_candidate *a, const struct wg_diff_candidate *b,
                         enum wg_match match)
{
    const double least_likeness = 0.3, most_doublings = 0.6;
    bool as_often = a->kernel->recorded->launches == b->kernel->recorded->launches;
    switch (match) {
    case WG_MATCH_REQUEST:
        return a->rename != NULL;
    case WG_MATCH_VARIANT:
        return (as_often || work_distance(a, b) <= most_doublings) &&
               name_likeness(a, b) >= least_likeness;
    case WG_MATCH_WORK:
        return as_often && work_distance(a, b) <= most_doublings;
    default:
        return true;
    }
}

double wg_candidates_distance(const struct wg_diff_candidate *a, const struct wg_diff_candidate *b)
{
    const double name_weight = 8, threads_weight = 0.25;
    double launches =
        fabs(log2((1.0 + a->kernel->recorded->launches) / (1.0 + b->kernel->recorded->launches)));
    return work_distance(a, b) + threads_weight * fabs(a->log_threads - b->log_threads) + launches +
           name_weight * (1 - name_likeness(a, b));
}

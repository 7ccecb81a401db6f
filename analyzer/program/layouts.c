/* Each array gets one other layout: the one that its findings, in all kernels, ask for most. Arrays
 * that want the same and meet in a kernel change in one edit. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "analyzer/program/arrays.h"
#include "base/compare.h"
#include "base/memory.h"

/* A row of records looks like one long record to the kernel that walks along it. */
static const double RECORD_PREFERENCE = 4;

struct wish {
    struct wg_layout layout;
    bool has_rows;
    double weight;
    size_t leader; /* Of the arrays that change together; itself if it leads them. */
};

static bool splits(uint32_t cure)
{
    return cure == WG_TRIAL_STRUCT_OF_ARRAYS || cure == WG_TRIAL_COMPACT;
}

static bool is_alike(const struct wg_layout *a, const struct wg_layout *b)
{
    if (splits(a->cure) && splits(b->cure))
        return a->record_bytes == b->record_bytes;
    return a->cure == b->cure && a->record_bytes == b->record_bytes &&
           a->pitch_bytes == b->pitch_bytes && a->shift_bytes == b->shift_bytes;
}

static const struct wg_finding *find_wish(const struct wg_kernel_report *kernel, size_t use,
                                          const struct wg_layout *like)
{
    for (size_t i = 0; i < kernel->finding_count; i++) {
        const struct wg_finding *finding = &kernel->findings[i];
        if (finding->wants_layout && finding->use == use && is_alike(&finding->layout, like))
            return finding;
    }
    return NULL;
}

/* The model may miss what excess sectors cost, so they count a little in any case. */
static double weigh(const struct wg_kernel_report *kernel, const struct wg_finding *finding)
{
    double excess = (finding->sectors - finding->ideal_sectors) / fmax(kernel->sectors, 1);
    return fmax(kernel->total_us, 1) * (fmax(finding->predicted_share, 0) + excess / 4);
}

static void add_wish(struct wish **wishes, size_t *count, const struct wg_kernel_report *kernel,
                     const struct wg_finding *finding)
{
    struct wish *wish = *wishes;
    while (wish < *wishes + *count && !is_alike(&wish->layout, &finding->layout))
        wish++;
    if (wish == *wishes + *count) {
        wish = WG_APPEND(*wishes, *count);
        *wish = (struct wish){finding->layout, .has_rows = true};
    }
    wish->has_rows &= !(finding->cures & WG_TRIAL_LAYOUT_BITS) && splits(finding->layout.cure);
    wish->layout.field_bytes = MAX(wish->layout.field_bytes, finding->layout.field_bytes);
    wish->weight += weigh(kernel, finding);
}

/* Whether all that any kernel reads of each record is one and the same field. */
static bool has_one_field(const struct wg_report *report, const struct wg_program_array *array,
                          const struct wg_layout *layout)
{
    uint64_t field = UINT64_MAX;
    for (size_t i = 0; i < array->user_count; i++) {
        const struct wg_kernel_report *kernel = &report->kernels[array->users[i].kernel];
        const struct wg_array_use *use = &kernel->uses[array->users[i].use];
        const struct wg_finding *finding = find_wish(kernel, array->users[i].use, layout);
        if (!finding && !use->is_read)
            continue;
        if (!finding || finding->layout.cure != WG_TRIAL_COMPACT ||
            (field != UINT64_MAX && field != use->begin % layout->record_bytes))
            return false;
        field = use->begin % layout->record_bytes;
    }
    return true;
}

static struct wish choose_wish(const struct wg_report *report, const struct wg_program_array *array)
{
    WG_AUTO_FREE struct wish *wishes = NULL;
    size_t count = 0;
    for (size_t i = 0; i < array->user_count; i++) {
        const struct wg_kernel_report *kernel = &report->kernels[array->users[i].kernel];
        for (const struct wg_finding *finding = kernel->findings;
             finding < kernel->findings + kernel->finding_count; finding++)
            if (finding->wants_layout && finding->use == array->users[i].use)
                add_wish(&wishes, &count, kernel, finding);
    }
    struct wish best = {0};
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        const struct wg_layout *layout = &wishes[i].layout;
        bool is_record = splits(layout->cure) && !wishes[i].has_rows;
        double merit = wishes[i].weight * (is_record ? RECORD_PREFERENCE : 1);
        if (merit > most &&
            (!splits(layout->cure) || layout->record_bytes % layout->field_bytes == 0)) {
            best = wishes[i];
            most = merit;
        }
    }
    if (splits(best.layout.cure))
        best.layout.cure = has_one_field(report, array, &best.layout) ? WG_TRIAL_COMPACT
                                                                      : WG_TRIAL_STRUCT_OF_ARRAYS;
    return best;
}

static size_t leader_of(struct wish *wishes, size_t array)
{
    while (wishes[array].leader != array)
        array = wishes[array].leader = wishes[wishes[array].leader].leader;
    return array;
}

/* Arrays that trade places must have one layout, whichever of them asks for it. */
static void join_pair(struct wish *wishes, const struct wg_array_use *uses, size_t i, size_t j)
{
    const struct wg_array_use *a = &uses[i], *b = &uses[j];
    bool trade_places = a->partner == j || b->partner == i;
    struct wish *first = &wishes[leader_of(wishes, a->array)];
    struct wish *second = &wishes[leader_of(wishes, b->array)];
    if (second->weight > first->weight) {
        struct wish *heavier = second;
        second = first;
        first = heavier;
    }
    bool is_like = second->weight > 0 && is_alike(&first->layout, &second->layout) &&
                   first->layout.field_bytes == second->layout.field_bytes;
    if (first == second || first->weight == 0 || !(is_like || trade_places))
        return;
    if (splits(first->layout.cure) && is_like && first->layout.cure != second->layout.cure)
        first->layout.cure = WG_TRIAL_STRUCT_OF_ARRAYS;
    first->weight += second->weight;
    second->leader = first->leader;
}

static void join_arrays(const struct wg_report *report, struct wish *wishes)
{
    enum { MOST_COMPARED = 64 };
    for (size_t k = 0; k < report->kernel_count; k++) {
        const struct wg_kernel_report *kernel = &report->kernels[k];
        for (size_t i = 0; i < MIN(kernel->use_count, MOST_COMPARED); i++)
            for (size_t j = 0; j < i; j++)
                join_pair(wishes, kernel->uses, j, i);
    }
}

static int compare_weights(const void *left, const void *right)
{
    const struct wish *a = left, *b = right;
    if (a->has_rows != b->has_rows)
        return WG_COMPARE(a->has_rows, b->has_rows);
    return a->weight != b->weight ? WG_COMPARE(b->weight, a->weight)
                                  : WG_COMPARE(a->leader, b->leader);
}

void wg_infer_layouts(struct wg_report *report)
{
    WG_AUTO_FREE struct wish *wishes = wg_allocate(report->array_count, sizeof *wishes);
    WG_AUTO_FREE struct wish *leaders = wg_allocate(report->array_count, sizeof *leaders);
    for (size_t i = 0; i < report->array_count; i++) {
        wishes[i] = choose_wish(report, &report->arrays[i]);
        wishes[i].leader = i;
    }
    join_arrays(report, wishes);
    size_t count = 0;
    for (size_t i = 0; i < report->array_count; i++)
        if (wishes[i].leader == i && wishes[i].weight > 0)
            leaders[count++] = wishes[i];
    qsort(leaders, count, sizeof *leaders, compare_weights);
    for (size_t i = 0; i < MIN(count, WG_MOST_LAYOUTS); i++) {
        report->arrays[leaders[i].leader].layout = i;
        *WG_APPEND(report->layouts, report->layout_count) =
            (struct wg_program_layout){leaders[i].layout, leaders[i].has_rows};
    }
    for (size_t i = 0; i < report->array_count; i++) {
        struct wg_program_array *array = &report->arrays[i];
        array->layout = report->arrays[leader_of(wishes, i)].layout;
        for (size_t k = 0; array->layout != WG_NO_LAYOUT && k < array->user_count; k++)
            report->kernels[array->users[k].kernel].layouts |= UINT64_C(1) << array->layout;
    }
}

bool wg_layout_of_use(const struct wg_report *report, const struct wg_kernel_report *kernel,
                      size_t use, struct wg_layout *layout)
{
    const struct wg_array_use *used = &kernel->uses[use];
    const struct wg_program_array *array = &report->arrays[used->array];
    if (array->layout == WG_NO_LAYOUT)
        return false;
    *layout = report->layouts[array->layout].layout;
    layout->array = array->layout;
    layout->pointer_offset = (uint32_t)used->argument_offset;
    layout->start_bytes = MIN((int64_t)(array->start - used->pointer), 0);
    if (layout->cure == WG_TRIAL_COMPACT && !find_wish(kernel, use, layout))
        layout->cure = WG_TRIAL_STRUCT_OF_ARRAYS;
    return true;
}

bool wg_outvoted_layout(const struct wg_report *report, const struct wg_kernel_report *kernel,
                        const struct wg_finding *finding, struct wg_layout *layout)
{
    if (!finding->wants_layout || !wg_layout_of_use(report, kernel, finding->use, layout) ||
        is_alike(layout, &finding->layout))
        return false;
    struct wg_layout wished = finding->layout;
    wished.cure = splits(wished.cure) ? WG_TRIAL_STRUCT_OF_ARRAYS : wished.cure;
    wished.array = WG_MOST_LAYOUTS + (uint32_t)finding->use;
    wished.pointer_offset = layout->pointer_offset;
    wished.start_bytes = layout->start_bytes;
    *layout = wished;
    return true;
}

bool wg_edit_has_layout(const struct wg_trial_edit *edit, const struct wg_layout *layout)
{
    for (const struct wg_layout *tried = edit->layouts; tried < edit->layouts + edit->layout_count;
         tried++)
        if (tried->pointer_offset == layout->pointer_offset &&
            tried->record_bytes == layout->record_bytes &&
            tried->pitch_bytes == layout->pitch_bytes && tried->shift_bytes == layout->shift_bytes)
            return true;
    return false;
}

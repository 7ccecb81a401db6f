#include <string.h>

#include "base/memory.h"
#include "db/columns.h"
#include "db/limits.h"
#include "db/packing.h"

enum column { HEAD, LAYOUT, BYTES, REGIONS, PREDECESSORS, PLACES };

struct traced {
    struct wg_recording *recording;
    uint32_t *classes;
};

static void describe_arguments(struct wg_columns *columns, struct wg_arguments *arguments)
{
    WG_ARRAY(columns, arguments->bytes, arguments->size, WG_LIMIT_ARGUMENT_BYTES);
    WG_ARRAY(columns, arguments->layout, arguments->count, WG_LIMIT_ARGUMENTS);
    for (size_t i = 0; i < arguments->size; i++)
        WG_VALUE(columns, BYTES, arguments->bytes[i], 0);
    for (size_t i = 0; i < arguments->count; i++) {
        struct wg_argument *argument = &arguments->layout[i];
        WG_VALUE(columns, LAYOUT, argument->offset, 0);
        WG_VALUE(columns, LAYOUT, argument->size, 0);
        wg_columns_require(columns, (uint64_t)argument->offset + argument->size <= arguments->size,
                           "an argument lies outside the arguments");
    }
}

/* With its NUL, so that no name has length 0. */
static void describe_name(struct wg_columns *columns, char **name)
{
    size_t size = *name ? strlen(*name) + 1 : 0;
    WG_ARRAY(columns, *name, size, WG_LIMIT_TEXT_BYTES);
    for (size_t i = 0; i + 1 < size; i++)
        WG_VALUE(columns, BYTES, (*name)[i], 0);
}

static void describe_regions(struct wg_columns *columns, struct wg_recording *recording)
{
    WG_ARRAY(columns, recording->regions, recording->region_count, WG_LIMIT_REGIONS);
    uint64_t last_address = 0;
    for (size_t i = 0; i < recording->region_count; i++) {
        struct wg_region *region = &recording->regions[i];
        WG_VALUE(columns, REGIONS, region->address, last_address);
        WG_VALUE(columns, REGIONS, region->size, 0);
        WG_VALUE(columns, REGIONS, region->ordinal, 0);
        describe_name(columns, &region->name);
        if (!columns->is_unpacking || columns->column[PLACES].size > 0) /* Format 1 has none. */
            WG_VALUE(columns, PLACES, region->is_on_host, 0);
        wg_columns_require(columns,
                           region->address >= last_address && region->size <= ~region->address,
                           "its allocations are out of order");
        last_address = region->address;
    }
}

static void describe_context(struct wg_columns *columns, void *context)
{
    const struct traced *traced = context;
    struct wg_recording *recording = traced->recording;
    describe_arguments(columns, &recording->arguments);
    describe_regions(columns, recording);
    WG_ARRAY(columns, recording->predecessors, recording->predecessor_count, WG_LIMIT_PREDECESSORS);
    for (size_t i = 0; i < recording->predecessor_count && !columns->problem; i++) {
        struct wg_predecessor *predecessor = &recording->predecessors[i];
        WG_VALUE(columns, PREDECESSORS, traced->classes[i], 0);
        WG_VALUE(columns, PREDECESSORS, predecessor->address, 0);
        WG_VALUE(columns, PREDECESSORS, predecessor->size, 0);
        wg_columns_require(columns, predecessor->size <= ~predecessor->address,
                           "a copy runs past the end of memory");
        describe_arguments(columns, &predecessor->arguments);
    }
}

struct wg_error *wg_context_pack(struct wg_recording *recording, uint32_t *classes,
                                 struct wg_blob *packed)
{
    return wg_columns_pack(describe_context, &(struct traced){recording, classes}, packed);
}

struct wg_error *wg_context_unpack(struct wg_blob packed, struct wg_recording *recording,
                                   uint32_t *classes)
{
    return wg_columns_unpack(describe_context, &(struct traced){recording, classes}, packed);
}

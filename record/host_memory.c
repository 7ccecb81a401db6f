#include "record/host_memory.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"

/* The rest of the first line that holds `label`, or NULL. The caller frees it. */
static char *text_after(const char *folder, const char *name, const char *label)
{
    WG_AUTO_FREE char *path = wg_format("%s/%s", folder, name), *line = NULL;
    FILE *file = fopen(path, "re");
    size_t capacity = 0;
    const char *found = NULL;
    while (file && !found && getline(&line, &capacity, file) > 0)
        found = strstr(line, label);
    if (file)
        fclose(file);
    found = found ? found + strlen(label) : NULL;
    return found ? wg_format("%.*s", (int)strcspn(found, "\n"), found) : NULL;
}

static uint64_t number_after(const char *folder, const char *name, const char *label,
                             uint64_t otherwise)
{
    WG_AUTO_FREE char *text = text_after(folder, name, label);
    char *end = text;
    uint64_t number = text ? strtoull(text, &end, 10) : 0;
    return end == text ? otherwise : number;
}

static const struct hierarchy {
    const char *label, *mount, *limit, *usage, *cache;
} hierarchies[] = {
    {"0::", "", "memory.max", "memory.current", "inactive_file "},
    {":memory:", "/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file "},
};

static uint64_t left_in_groups(const char *root, const struct hierarchy *hierarchy)
{
    WG_AUTO_FREE char *group = text_after(root, "proc/self/cgroup", hierarchy->label);
    uint64_t least = UINT64_MAX;
    for (char *cut = group ? strchr(group, '\0') : NULL; cut; cut = strrchr(group, '/')) {
        *cut = '\0';
        WG_AUTO_FREE char *folder =
            wg_format("%s/sys/fs/cgroup%s%s", root, hierarchy->mount, group);
        uint64_t limit = number_after(folder, hierarchy->limit, "", UINT64_MAX);
        uint64_t used = number_after(folder, hierarchy->usage, "", 0);
        used -= MIN(used, number_after(folder, "memory.stat", hierarchy->cache, 0));
        least = MIN(least, limit - MIN(limit, used));
    }
    return least;
}

uint64_t wg_host_memory_available(const char *root)
{
    uint64_t bytes = number_after(root, "proc/meminfo", "MemAvailable:", 0) << 10;
    for (size_t i = 0; i < WG_COUNT(hierarchies); i++) {
        uint64_t left = left_in_groups(root, &hierarchies[i]);
        bytes = MIN(bytes, left);
    }
    return bytes;
}

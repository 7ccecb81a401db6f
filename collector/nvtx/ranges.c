#include "collector/nvtx/ranges.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "collector/spool/config.h"
#include "collector/spool/pattern.h"

enum { MAX_DEPTH = 32, MAX_STARTED = 256, NAME_BYTES = 128 };

/* The handle of a domain or of a registered string is a copy of its text. */
struct range {
    const char *domain; /* NULL for the default one. */
    char name[NAME_BYTES];
};

static _Thread_local struct range stack[MAX_DEPTH];
static _Thread_local int depth;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range started[MAX_STARTED];
static bool is_started[MAX_STARTED];

static void fill(struct range *range, nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    *range = (struct range){(const char *)domain, ""};
    if (!event || !event->message.ascii)
        return;
    if (event->messageType == NVTX_MESSAGE_TYPE_UNICODE)
        snprintf(range->name, NAME_BYTES, "%ls", event->message.unicode);
    else if (event->messageType != NVTX_MESSAGE_UNKNOWN)
        snprintf(range->name, NAME_BYTES, "%s", event->message.ascii);
}

static int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    if (depth < MAX_DEPTH)
        fill(&stack[depth], domain, event);
    return depth++;
}

/* Each domain has its own stack, so the range to pop need not be on top. */
static int pop_in(nvtxDomainHandle_t domain)
{
    if (depth > MAX_DEPTH)
        return --depth;
    int level = depth - 1;
    while (level >= 0 && stack[level].domain != (const char *)domain)
        level--;
    if (level >= 0)
        memmove(&stack[level], &stack[level + 1], (--depth - level) * sizeof *stack);
    return level;
}

static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    pthread_mutex_lock(&lock);
    size_t slot = 0;
    while (slot < MAX_STARTED && is_started[slot])
        slot++;
    if (slot < MAX_STARTED) {
        fill(&started[slot], domain, event);
        is_started[slot] = true;
    }
    pthread_mutex_unlock(&lock);
    return slot + 1;
}

static void end(nvtxRangeId_t id)
{
    pthread_mutex_lock(&lock);
    if (id >= 1 && id <= MAX_STARTED)
        is_started[id - 1] = false;
    pthread_mutex_unlock(&lock);
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

/* Equal texts get one handle: programs create the same domain in many places. */
static char *intern(const char *text)
{
    static struct interned {
        struct interned *next;
        char text[NAME_BYTES];
    } * all;
    text = text ? text : "";
    pthread_mutex_lock(&lock);
    struct interned *entry = all;
    while (entry && strncmp(entry->text, text, NAME_BYTES - 1) != 0)
        entry = entry->next;
    if (!entry && (entry = malloc(sizeof *entry))) {
        snprintf(entry->text, NAME_BYTES, "%s", text);
        entry->next = all;
        all = entry;
    }
    pthread_mutex_unlock(&lock);
    return entry ? entry->text : NULL;
}

static char *register_string(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return intern(text);
}

#define EVENT(type, member, text)                                                                  \
    (&(nvtxEventAttributes_t){.messageType = (type), .message.member = (text)})

static int push(const nvtxEventAttributes_t *event)
{
    return push_in(NULL, event);
}

static int push_text(const char *text)
{
    return push(EVENT(NVTX_MESSAGE_TYPE_ASCII, ascii, text));
}

static int push_wide(const wchar_t *text)
{
    return push(EVENT(NVTX_MESSAGE_TYPE_UNICODE, unicode, text));
}

static int pop(void)
{
    return pop_in(NULL);
}

static nvtxRangeId_t start(const nvtxEventAttributes_t *event)
{
    return start_in(NULL, event);
}

static nvtxRangeId_t start_text(const char *text)
{
    return start(EVENT(NVTX_MESSAGE_TYPE_ASCII, ascii, text));
}

static nvtxRangeId_t start_wide(const wchar_t *text)
{
    return start(EVENT(NVTX_MESSAGE_TYPE_UNICODE, unicode, text));
}

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    void (*function)(void);
} hooks[] = {
#define HOOK(module, name, function)                                                               \
    {                                                                                              \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name, (void (*)(void))(function)           \
    }
    HOOK(CORE, RangePushEx, push),
    HOOK(CORE, RangePushA, push_text),
    HOOK(CORE, RangePushW, push_wide),
    HOOK(CORE, RangePop, pop),
    HOOK(CORE, RangeStartEx, start),
    HOOK(CORE, RangeStartA, start_text),
    HOOK(CORE, RangeStartW, start_wide),
    HOOK(CORE, RangeEnd, end),
    HOOK(CORE2, DomainRangePushEx, push_in),
    HOOK(CORE2, DomainRangePop, pop_in),
    HOOK(CORE2, DomainRangeStartEx, start_in),
    HOOK(CORE2, DomainRangeEnd, end_in),
    HOOK(CORE2, DomainCreateA, intern),
    HOOK(CORE2, DomainRegisterStringA, register_string),
};

/* Called once by each copy of NVTX in the program. */
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; callbacks && i < sizeof hooks / sizeof *hooks; i++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(hooks[i].module, &table, &size) && hooks[i].id < size)
            *table[hooks[i].id] = (NvtxFunctionPointer)hooks[i].function;
    }
    return callbacks != NULL;
}

static bool is_named(const struct range *range, const char *domain, const char *name)
{
    return (!domain || (range->domain && wg_pattern_matches(domain, range->domain))) &&
           wg_pattern_matches(name, range->name);
}

/* The level just inside the first such range at `level` or deeper; 0 if there is none. */
static int find_pushed(int level, const char *domain, const char *name)
{
    for (; level < depth && level < MAX_DEPTH; level++)
        if (is_named(&stack[level], domain, name))
            return level + 1;
    return 0;
}

static bool is_open(const char *domain, const char *name)
{
    bool is_found = find_pushed(0, domain, name);
    pthread_mutex_lock(&lock);
    for (size_t slot = 0; slot < MAX_STARTED && !is_found; slot++)
        is_found = is_started[slot] && is_named(&started[slot], domain, name);
    pthread_mutex_unlock(&lock);
    return is_found;
}

static bool matches(const char *expression)
{
    char copy[WG_FILTER_BYTES], *names = copy;
    snprintf(copy, sizeof copy, "%s", expression);
    const char *domain = strchr(copy, '@') ? strsep(&names, "@") : NULL;
    bool is_nested = strchr(names, '/');
    int level = 0;
    for (const char *name; (name = strsep(&names, is_nested ? "/" : ","));) {
        if (!name[0] || strcmp(name, "*") == 0)
            continue;
        if (is_nested)
            level = find_pushed(level, domain, name);
        if (is_nested ? level == 0 : !is_open(domain, name))
            return false;
    }
    return true;
}

static const char *innermost(void)
{
    return depth > 0 && depth <= MAX_DEPTH ? stack[depth - 1].name : "";
}

const struct wg_ranges wg_nvtx_ranges = {matches, innermost};

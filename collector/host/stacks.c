#include "collector/host/stacks.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unwind.h>

#include "collector/guest/spool_writer.h"
#include "collector/host/objects.h"
#include "collector/host/overhead.h"

enum { MAX_STACKS = 8192, STEP_BITS = 17, STEPS = 1 << STEP_BITS, LOWEST_ADDRESS = 1 << 16 };

/* Known stacks form a tree. A step's key is a hash of the thread, its stack pointer and the return
 * addresses so far. These fix the size of the next frame, and so the place of its return address.
 * A frame that changes its size makes for a new stack. */
static struct step {
    _Atomic uint64_t key;
    _Atomic uintptr_t next; /* That place; or at the end the stack's id, below LOWEST_ADDRESS. */
} steps[STEPS];

struct walk {
    uintptr_t anchor; /* Frames below it are the unwinder's. */
    struct wg_spool_return returns[WG_MAX_STACK_FRAMES];
    uintptr_t places[WG_MAX_STACK_FRAMES];
    size_t count;
};

static struct {
    __typeof__(_Unwind_Backtrace) *backtrace;
    __typeof__(_Unwind_GetIP) *get_ip;
    __typeof__(_Unwind_GetCFA) *get_cfa;
} unwinder;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Of all that is written. */
static size_t step_count;
static atomic_uint stack_count;
static struct wg_ration ration = {.initial_s = 0.5, .share = 0.02};

/* As glibc's backtrace() does, which does not give the frames' addresses. */
void wg_stacks_start(void)
{
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return;
    unwinder.get_ip = dlsym(library, "_Unwind_GetIP");
    unwinder.get_cfa = dlsym(library, "_Unwind_GetCFA");
    unwinder.backtrace = dlsym(library, "_Unwind_Backtrace");
}

static uint64_t extend(uint64_t key, uint64_t word)
{
    key = (key ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 29;
}

/* The step with this key, or the free one where it belongs. */
static struct step *find_step(uint64_t key)
{
    for (size_t i = key >> (64 - STEP_BITS);; i = (i + 1) % STEPS) {
        uint64_t held = steps[i].key;
        if (held == key || held == 0)
            return &steps[i];
    }
}

/* Every place lies between the anchor and the top of this thread's stack, so it can be read. */
static uint32_t recognise(uint64_t key)
{
    for (int depth = 0; depth <= WG_MAX_STACK_FRAMES; depth++) {
        const struct step *step = find_step(key);
        uintptr_t next = step->key == key ? step->next : 0;
        if (next < LOWEST_ADDRESS)
            return next;
        key = extend(key, *(const uintptr_t *)next);
    }
    return 0;
}

static void remember(uint64_t key, const struct walk *walk, uint32_t id)
{
    for (size_t i = 0; i <= walk->count && step_count < STEPS / 4 * 3; i++) {
        struct step *step = find_step(key);
        step_count += step->key == 0;
        step->next = i < walk->count ? walk->places[i] : id;
        step->key = key;
        if (i < walk->count)
            key = extend(key, walk->returns[i].address);
    }
}

/* A call pushes its return address just below the caller's frame. A signal does not, and the stack
 * is cut there. */
static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *context)
{
    struct walk *walk = context;
    uintptr_t address = unwinder.get_ip(frame), place = unwinder.get_cfa(frame) - sizeof address;
    if (walk->count == 0 && place < walk->anchor)
        return _URC_NO_REASON;
    if (!address || *(const uintptr_t *)place != address)
        return _URC_END_OF_STACK;
    walk->returns[walk->count].address = address;
    walk->places[walk->count++] = place;
    return walk->count < WG_MAX_STACK_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static uint32_t unwind(uint64_t key, uintptr_t anchor)
{
    struct walk walk = {anchor, .count = 0};
    unwinder.backtrace(visit, &walk);
    pthread_mutex_lock(&lock);
    uint64_t id = ++stack_count;
    remember(key, &walk, id);
    wg_objects_locate(walk.returns, walk.count);
    wg_spool_write(WG_RECORD_STACK, &id, sizeof id, walk.returns,
                   walk.count * sizeof *walk.returns);
    pthread_mutex_unlock(&lock);
    return id;
}

__attribute__((noinline)) uint32_t wg_stack_here(void)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    uintptr_t anchor = (uintptr_t)__builtin_frame_address(0);
    uint64_t key = extend(extend(0, pthread_self()), anchor), start_ns;
    uint32_t id = recognise(key);
    if (id || !unwinder.backtrace)
        return id;
    if (stack_count < MAX_STACKS && wg_overhead_begin(&ration, &start_ns)) {
        id = unwind(key, anchor);
        wg_overhead_end(&ration, start_ns);
    } else if (!atomic_flag_test_and_set(&has_told)) {
        wg_spool_note(0, "The program calls CUDA from too many different stacks to unwind them "
                         "all, so some calls have no line.");
    }
    return id;
}

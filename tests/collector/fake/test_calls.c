/* The calls that CUDA 12.2 lacks, against the headers of a toolkit that has them. */
#include "collector/guest/memory_calls.h"
#include "tests/base/testing.h"

#include <cupti.h>

#if CUDA_VERSION >= 13000
#define KIND(name) wg_api_kind(CUPTI_DRIVER_TRACE_CBID_##name)

UNIT(a_stream_of_a_green_context_is_a_stream)
{
    assert_int_equal(KIND(cuGreenCtxStreamCreate), WG_API_STREAM_CREATE);
}

UNIT(every_copy_of_a_batch_is_seen)
{
    CUdeviceptr to[] = {0x1000, 0x2000}, from[] = {0x3000, 0x4000};
    size_t sizes[] = {16, 48};
    const void *versions[] = {&(cuMemcpyBatchAsync_params){to, from, sizes, .count = 2},
                              &(cuMemcpyBatchAsync_v2_params){to, from, sizes, .count = 2}};
    assert_int_equal(KIND(cuMemcpyBatchAsync), WG_API_BATCH);
    assert_int_equal(KIND(cuMemcpyBatchAsync_v2_ptsz), WG_API_BATCH);
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        struct wg_transfer copy;
        assert_true(wg_api_batched_copy(versions[i], 1, &copy));
        assert_int_equal(copy.destination, 0x2000);
        assert_int_equal(copy.source, 0x4000);
        assert_int_equal(wg_transfer_extent(&copy, copy.source_pitch), 48);
        assert_false(wg_api_batched_copy(versions[i], 2, &copy));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stream_of_a_green_context_is_a_stream),
        cmocka_unit_test(every_copy_of_a_batch_is_seen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void)
{
    enum { SKIPPED = 77 };
    return SKIPPED;
}
#endif

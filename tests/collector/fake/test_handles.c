/* Names and libraries under a driver that cannot say them, as wg_driver is before it is loaded. */
#include "collector/guest/handles.h"
#include "tests/base/testing.h"

#include <cupti.h>

static char library_object, kernel_object, function_objects[2];

static CUkernel look_up(const char *name)
{
    CUkernel kernel = (CUkernel)&kernel_object;
    cuLibraryGetKernel_params call = {&kernel, (CUlibrary)&library_object, name};
    wg_handles_saw_lookup(CUPTI_DRIVER_TRACE_CBID_cuLibraryGetKernel, &call);
    return kernel;
}

UNIT(a_function_has_the_name_of_its_kernel)
{
    CUkernel kernel = look_up("solve");
    CUfunction asked_for = (CUfunction)function_objects, of_node = (CUfunction)&function_objects[1];
    assert_ptr_equal(wg_handles_library(kernel), &library_object);
    wg_handles_saw_lookup(CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction,
                          &(cuKernelGetFunction_params){&asked_for, kernel});
    assert_string_equal(wg_handles_name(asked_for), "solve");
    assert_null(wg_handles_name(of_node));
    wg_handles_link(of_node, kernel);
    assert_string_equal(wg_handles_name(of_node), "solve");
}

UNIT(a_handle_that_is_used_again_has_its_new_name)
{
    look_up("solve");
    assert_string_equal(wg_handles_name((CUfunction)look_up("prepare")), "prepare");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_has_the_name_of_its_kernel),
        cmocka_unit_test(a_handle_that_is_used_again_has_its_new_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

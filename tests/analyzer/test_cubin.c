/* Line tables and source text, on the cubins in cubins/. */
#include "tests/analyzer/expect.h"

#include <stdio.h>
#include <string.h>

#include "analyzer/dataflow/loops.h"
#include "analyzer/findings/locations.h"
#include "base/memory.h"

static struct wg_cubin read_cubin(const char *name)
{
    enum { ROOM = 1 << 16 };
    WG_AUTO_FREE char *path = wg_format("%s/analyzer/cubins/%s.cubin", WG_TESTS_DIR, name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    struct wg_cubin cubin = {.bytes = wg_allocate(ROOM, 1)};
    cubin.size = fread(cubin.bytes, 1, ROOM, file);
    fclose(file);
    return cubin;
}

static struct wg_image *open_image(struct wg_cubin cubin)
{
    struct wg_image *image = NULL;
    assert_null(wg_image_open(cubin.bytes, cubin.size, &image));
    return image;
}

static void expect_lines(const struct wg_image *image, const char *function, int64_t offset,
                         const char *lines)
{
    struct wg_position chain[8];
    char found[64] = "";
    size_t count = wg_image_positions(image, wg_image_function(image, function), offset, chain, 8);
    for (size_t i = 0, at = 0; i < count; i++)
        at += snprintf(found + at, sizeof found - at, "%s%u ", chain[i].file->is_toolkit ? "*" : "",
                       chain[i].line);
    assert_string_equal(found, lines);
}

/* Of the function's first loop. */
static bool loops_in_toolkit(struct wg_image *image, const char *name)
{
    const struct wg_function *function = wg_image_function(image, name);
    struct wg_recorded_kernel recorded = {
        .image = image,
        .function = function,
        .kernel = {.architecture = 90, .code = function->code, .code_bytes = function->code_bytes}};
    struct wg_loop loop = {0};
    for (size_t at = 0; loop.end == 0 && at < function->code_bytes; at += WG_INSTRUCTION_BYTES)
        loop = wg_loop_around(&recorded.kernel, (int64_t)at);
    assert_true(loop.end - loop.begin > WG_INSTRUCTION_BYTES);
    return wg_loop_is_toolkits(&recorded, loop);
}

TEST(a_loop_that_only_calls_the_toolkit_is_still_the_user_s)
{
    struct wg_cubin cubin = read_cubin("loops");
    struct wg_image *image = open_image(cubin);
    assert_true(loops_in_toolkit(image, "library_loop"));
    assert_false(loops_in_toolkit(image, "own_loop"));
    wg_image_close(image);
    free(cubin.bytes);
}

TEST(each_function_has_its_own_lines_and_inline_chains)
{
    static const struct {
        const char *name;
        uint32_t architecture;
        int64_t flat_store, nested_load, nested_store;
    } builds[] = {{"sm_75", 75, 0x50, 0x50, 0x80}, {"sm_90", 90, 0x60, 0x70, 0xa0}};
    for (size_t i = 0; i < WG_COUNT(builds); i++) {
        struct wg_cubin cubin = read_cubin(builds[i].name);
        struct wg_image *image = open_image(cubin);
        assert_int_equal(image->architecture, builds[i].architecture);
        assert_false(image->is_debug_build);
        expect_lines(image, "flat", builds[i].flat_store, "22 ");
        expect_lines(image, "nested", builds[i].nested_load, "*134 7 12 17 ");
        expect_lines(image, "nested", builds[i].nested_store, "17 ");
        expect_lines(image, "nested", -16, "");
        assert_int_equal(wg_image_function(image, "flat")->code[builds[i].flat_store], 0x86);
        assert_null(wg_image_function(image, "absent"));
        wg_image_close(image);
        free(cubin.bytes);
    }
}

TEST(source_files_come_with_their_size)
{
    for (size_t has_lines = 0; has_lines <= 1; has_lines++) {
        struct wg_cubin cubin = read_cubin(has_lines ? "sm_90" : "plain");
        struct wg_source_file *files = NULL;
        size_t count = 0;
        assert_null(wg_cubin_source_files(cubin.bytes, cubin.size, &files, &count));
        assert_int_equal(count, 2 * has_lines);
        if (count > 0) {
            assert_string_equal(files[0].path, "/tmp/cubins/fixture.cu");
            assert_int_equal(files[0].size, 675);
        }
        wg_source_files_destroy(files, count);
        free(cubin.bytes);
    }
}

static struct wg_finding locate(const struct wg_image *image, int64_t offset, const char *text)
{
    struct wg_source source = {"/tmp/cubins/fixture.cu", (char *)text, text ? strlen(text) : 0};
    struct wg_profile profile = {.sources = &source, .source_count = 1};
    struct wg_site site = {.offset = offset};
    struct wg_recorded_kernel recorded = {.image = image,
                                          .function = wg_image_function(image, "nested")};
    struct wg_trace trace = {.sites = &site, .site_count = 1};
    struct wg_kernel_analysis analysis = {.profile = &profile,
                                          .recorded = &recorded,
                                          .kernel = &recorded.kernel,
                                          .trace = &trace,
                                          .arrays.of_site = &(size_t){WG_NO_ARRAY}};
    struct wg_finding finding = {0};
    wg_finding_locate(&analysis, &(size_t){0}, 1, &finding);
    return finding;
}

TEST(a_location_is_the_innermost_line_of_the_users)
{
    static const char *const texts[][2] = {
        {"1\n2\n3\n4\n5\n6\n\tcaf\xc3\xa9\n8\n", "\tcaf\xc3\xa9"},
        {"\xef\xbb\xbf\r\n\r\n\r\n\r\n\r\n\r\nseven\r\n", "seven"},
        {"\n\n\n\n\n\nunended", "unended"},
        {"too\nshort\n", NULL},
        {NULL, NULL},
    };
    struct wg_cubin cubin = read_cubin("sm_90");
    struct wg_image *image = open_image(cubin);
    for (size_t i = 0; i < WG_COUNT(texts); i++) {
        struct wg_finding finding = locate(image, 0x70, texts[i][0]);
        const struct wg_location *location = finding.locations;
        assert_int_equal(location->at.line, 7);
        assert_int_equal(location->caller_count, 2);
        assert_int_equal(location->callers[1].line, 17);
        if (texts[i][1])
            assert_string_equal(location->at.text, texts[i][1]);
        else
            assert_null(location->at.text);
        wg_locations_destroy(finding.locations, finding.location_count);
    }
    wg_image_close(image);
    free(cubin.bytes);
}

TEST(a_site_in_a_separate_function_is_found_by_its_alignment)
{
    struct wg_cubin cubin = read_cubin("debug");
    struct wg_image *image = open_image(cubin);
    assert_true(image->is_debug_build);
    struct wg_finding found = locate(image, -0x4000 + 0x90, NULL),
                      lost = locate(image, -0x4000 + 0x70, NULL);
    assert_int_equal(found.locations[0].at.line, 134);
    assert_null(lost.locations[0].at.file);
    assert_true(has_note(&lost.notes, "separately compiled"));
    wg_locations_destroy(found.locations, found.location_count);
    wg_locations_destroy(lost.locations, lost.location_count);
    wg_notes_clear(&lost.notes);
    wg_image_close(image);
    free(cubin.bytes);
}

TEST(a_damaged_cubin_is_refused_or_read_within_its_bytes)
{
    struct wg_cubin cubin = read_cubin("sm_90");
    size_t refused = 0, rounds = 3000;
    for (uint32_t seed = 5, i = 0; i < rounds; i++) {
        size_t size = i % 10 ? cubin.size : (size_t)draw(&seed, (int64_t)cubin.size);
        WG_AUTO_FREE unsigned char *bytes = wg_duplicate(cubin.bytes, size, 1);
        for (int changes = 0; size > 0 && changes < 12; changes++)
            bytes[draw(&seed, (int64_t)size)] = draw(&seed, 256);
        struct wg_image *image = NULL;
        struct wg_error *error = wg_image_open(bytes, size, &image);
        refused += error != NULL;
        for (size_t k = 0; image && k < image->function_count; k++) {
            const struct wg_function *function = &image->functions[k];
            struct wg_position chain[4];
            assert_true(function->code >= bytes &&
                        function->code + function->code_bytes <= bytes + size);
            assert_in_range(wg_image_positions(image, function, 0x70, chain, 4), 0, 4);
        }
        wg_error_destroy(error);
        wg_image_close(image);
    }
    assert_in_range(refused, rounds / 20, rounds - rounds / 10);
    free(cubin.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_that_only_calls_the_toolkit_is_still_the_user_s),
        cmocka_unit_test(each_function_has_its_own_lines_and_inline_chains),
        cmocka_unit_test(source_files_come_with_their_size),
        cmocka_unit_test(a_location_is_the_innermost_line_of_the_users),
        cmocka_unit_test(a_site_in_a_separate_function_is_found_by_its_alignment),
        cmocka_unit_test(a_damaged_cubin_is_refused_or_read_within_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// Long, uneven and unrepeatable programs. Usage: lifetimes MODE [ARG...].
#include <csignal>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include "common.cuh"

STRIDED_KERNEL(prepare)
STRIDED_KERNEL(solve)
STRIDED_KERNEL(finish)

KERNEL bump_first(int *data, size_t count)
{
    for (size_t i = thread_index(); i < count; i += gridDim.x * blockDim.x)
        data[STRIDE * i] += 1;
}

static void launch(void (*kernel)(int *), int *data, long launches, int blocks = BLOCKS)
{
    for (long i = 0; i < launches; i++)
        kernel<<<blocks, THREADS>>>(data);
}

static void phases(char **)
{
    int *data = zeros();
    nvtxRangePushA("setup");
    launch(prepare, data, 5);
    nvtxRangePop();
    CHECK(cudaProfilerStart());
    nvtxRangePushA("main");
    nvtxRangePushA("step");
    launch(solve, data, 20);
    nvtxRangePop();
    launch(finish, data, 3);
    nvtxRangePop();
    CHECK(cudaProfilerStop());
    launch(solve, data, 1);
    print_result(data);
}

static void autotune(char **)
{
    int *data = zeros();
    for (int blocks = 1; blocks <= 100; blocks++)
        launch(solve, data, 1, blocks);
    launch(solve, data, 10000);
    print_result(data);
}

// One launch shape, whose work alternates between two sizes.
static void varying(char **)
{
    int *data = zeros(128 * BLOCKS);
    for (int i = 0; i < 40; i++)
        bump_first<<<BLOCKS, THREADS>>>(data, (i % 2 ? 128 : 1) * BLOCKS * THREADS);
    print_result(data);
}

// Runs another kernel once the file exists, and makes the file.
static void differs(char **arguments)
{
    int *data = zeros();
    launch(prepare, data, 8);
    launch(access(arguments[0], F_OK) ? solve : finish, data, 8);
    print_result(data);
    if (FILE *mark = fopen(arguments[0], "w"))
        fclose(mark);
}

static volatile sig_atomic_t is_asked_to_stop;

// Writes its process id to a file, and goes on for half a minute unless it is stopped.
static void endless(char **arguments)
{
    int *data = zeros();
    launch(solve, data, 1);
    print_result(data);
    fflush(stdout);
    for (int step = 0; step < 3000 && !is_asked_to_stop; step++) {
        launch(solve, data, 1);
        CHECK(cudaDeviceSynchronize());
        usleep(10000);
        if (FILE *mark = step == 20 ? fopen(arguments[0], "w") : nullptr) {
            fprintf(mark, "%d\n", getpid());
            fclose(mark);
        }
    }
}

// The same, but it takes SIGTERM as a request to save its work.
static void graceful(char **arguments)
{
    signal(SIGTERM, [](int) { is_asked_to_stop = 1; });
    endless(arguments);
    puts("saved");
    exit(3);
}

static void sized(char **arguments)
{
    int blocks = atoi(arguments[1]), *data = zeros(blocks);
    launch(solve, data, atol(arguments[0]), blocks);
    print_result(data);
}

// Does what a daemon does before its work, and afterwards becomes the program that is named.
static void replaced(char **arguments)
{
    closefrom(3);
    if (chdir("/"))
        exit(2);
    int *data = zeros();
    launch(prepare, data, 8);
    print_result(data);
    fflush(stdout);
    execv(arguments[0], arguments);
    exit(2);
}

// Each rank has more to do than the one before.
static void ranks(char **)
{
    int rank = atoi(getenv("OMPI_COMM_WORLD_RANK")), *data = zeros();
    launch(solve, data, 10 + 30 * rank);
    print_result(data);
}

int main(int argc, char **argv)
{
    const Mode modes[] = {{"phases", phases},     {"autotune", autotune}, {"varying", varying},
                          {"differs", differs},   {"endless", endless},   {"sized", sized},
                          {"replaced", replaced}, {"graceful", graceful}, {"ranks", ranks}};
    return run_mode(modes, argc, argv);
}

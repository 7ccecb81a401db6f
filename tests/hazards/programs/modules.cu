// Code that arrives while the program runs, through the driver API. Usage: modules MODE FILE...
#include <cuda.h>
#include <fstream>
#include <nvrtc.h>
#include <sstream>
#include <string>

#include "common.cuh"

#define REQUIRE(call)                                                                              \
    do {                                                                                           \
        if (int status = (call)) {                                                                 \
            fprintf(stderr, "%s: error %d\n", #call, status);                                      \
            exit(2);                                                                               \
        }                                                                                          \
    } while (0)

static std::string read_file(const char *path)
{
    std::ostringstream text;
    text << std::ifstream(path).rdbuf();
    return text.str();
}

static std::string compile(const char *path, const std::string &name)
{
    int major, minor;
    CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    CHECK(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
    std::string target = "-arch=sm_" + std::to_string(10 * major + minor),
                define = "-DNAME=" + name;
    const char *options[] = {"-lineinfo", target.c_str(), define.c_str()};
    nvrtcProgram program;
    size_t size;
    REQUIRE(nvrtcCreateProgram(&program, read_file(path).c_str(), path, 0, nullptr, nullptr));
    REQUIRE(nvrtcCompileProgram(program, 3, options));
    REQUIRE(nvrtcGetCUBINSize(program, &size));
    std::string cubin(size, 0);
    REQUIRE(nvrtcGetCUBIN(program, &cubin[0]));
    return cubin;
}

static void run_and_unload(const std::string &cubin, const char *name, int *data = zeros())
{
    void *arguments[] = {&data};
    CUmodule module;
    CUfunction kernel;
    REQUIRE(cuModuleLoadData(&module, cubin.data()));
    REQUIRE(cuModuleGetFunction(&kernel, module, name));
    for (int i = 0; i < 4; i++)
        REQUIRE(cuLaunchKernel(kernel, BLOCKS, 1, 1, THREADS, 1, 1, 0, 0, arguments, nullptr));
    print_result(data);
    REQUIRE(cuModuleUnload(module));
}

// The driver tends to give a new module the handles of the one that was just unloaded.
static void late(char **arguments)
{
    for (const char *name : {"first", "second", "first"})
        run_and_unload(compile(arguments[0], name), name);
}

static CUresult create_context(CUcontext *context)
{
#if CUDA_VERSION >= 13000
    return cuCtxCreate(context, nullptr, 0, 0);
#else
    return cuCtxCreate(context, 0, 0);
#endif
}

static void contexts(char **arguments)
{
    REQUIRE(cuInit(0));
    CUcontext older, newer;
    REQUIRE(create_context(&older));
    run_and_unload(compile(arguments[0], "first"), "first");
    REQUIRE(create_context(&newer));
    run_and_unload(compile(arguments[0], "second"), "second");
    REQUIRE(cuCtxDestroy(newer));
    REQUIRE(cuCtxSetCurrent(older));
    run_and_unload(compile(arguments[0], "third"), "third");
    REQUIRE(cuCtxDestroy(older));
}

// A graph with two nodes, each from its own copy of one cubin. Both are unloaded before CUPTI
// has reported the nodes.
static void twice(char **arguments)
{
    std::string cubin = compile(arguments[0], "first");
    int *data = zeros();
    void *kernel_arguments[] = {&data};
    CUgraph graph;
    CUgraphNode nodes[2];
    CUmodule modules[2];
    CUgraphExec runnable;
    REQUIRE(cuGraphCreate(&graph, 0));
    for (int i = 0; i < 2; i++) {
        CUDA_KERNEL_NODE_PARAMS launch = {};
        REQUIRE(cuModuleLoadData(&modules[i], cubin.data()));
        REQUIRE(cuModuleGetFunction(&launch.func, modules[i], "first"));
        launch.gridDimX = BLOCKS;
        launch.blockDimX = THREADS;
        launch.gridDimY = launch.gridDimZ = launch.blockDimY = launch.blockDimZ = 1;
        launch.kernelParams = kernel_arguments;
        REQUIRE(cuGraphAddKernelNode(&nodes[i], graph, nodes, i, &launch));
    }
    REQUIRE(cuGraphInstantiate(&runnable, graph, 0));
    for (int i = 0; i < 6; i++)
        REQUIRE(cuGraphLaunch(runnable, nullptr));
    int word;
    CHECK(cudaMemcpy(&word, data, sizeof word, cudaMemcpyDeviceToHost)); // Waits for the graphs.
    REQUIRE(cuGraphExecDestroy(runnable));
    REQUIRE(cuGraphDestroy(graph));
    for (CUmodule module : modules)
        REQUIRE(cuModuleUnload(module));
    print_result(data);
}

// One array, made of four pieces of memory that are mapped side by side.
static void mapped(char **arguments)
{
    constexpr size_t PIECE_BYTES = ARRAY_BYTES / 4;
    CUmemAllocationProp kind = {};
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr array;
    CHECK(cudaSetDevice(0));
    REQUIRE(cuMemAddressReserve(&array, ARRAY_BYTES, 0, 0, 0));
    for (size_t offset = 0; offset < ARRAY_BYTES; offset += PIECE_BYTES) {
        CUmemGenericAllocationHandle piece;
        REQUIRE(cuMemCreate(&piece, PIECE_BYTES, &kind, 0));
        REQUIRE(cuMemMap(array + offset, PIECE_BYTES, 0, piece, 0));
        REQUIRE(cuMemSetAccess(array + offset, PIECE_BYTES, &access, 1));
    }
    REQUIRE(cuMemsetD8(array, 0, ARRAY_BYTES));
    run_and_unload(compile(arguments[0], "first"), "first", (int *)array);
}

int main(int argc, char **argv)
{
    const Mode modes[] = {
        {"late", late}, {"contexts", contexts}, {"twice", twice}, {"mapped", mapped}};
    return run_mode(modes, argc, argv);
}

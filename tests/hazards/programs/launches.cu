// Less usual ways to launch. Usage: launches MODE.
#include "common.cuh"

KERNEL bump(int *data, bool prints)
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
    data[STRIDE * thread_index()] += 1;
    if (prints && thread_index() == 0)
        printf("now %d\n", data[0]);
}

KERNEL launch_graph(cudaGraphExec_t runnable)
{
    cudaGraphLaunch(runnable, cudaStreamGraphFireAndForget);
}

// Each launch may start before the one ahead of it has ended.
static void dependent(char **)
{
    int *data = zeros();
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {BLOCKS, THREADS, 0, cudaStreamPerThread, &early, 1};
    for (int i = 0; i < 8; i++)
        CHECK(cudaLaunchKernelEx(&config, bump, data, false));
    print_result(data);
}

static void printing(char **)
{
    int *data = zeros();
    for (int i = 0; i < 8; i++)
        bump<<<BLOCKS, THREADS>>>(data, true);
    print_result(data);
}

template <class Launch> static cudaGraph_t capture(Launch launch)
{
    cudaGraph_t captured;
    CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    launch();
    CHECK(cudaStreamEndCapture(cudaStreamPerThread, &captured));
    return captured;
}

static cudaGraph_t capture_bump(int *data, int blocks)
{
    return capture([&] { bump<<<blocks, THREADS, 0, cudaStreamPerThread>>>(data, false); });
}

// One executable graph, which takes a new capture before each launch.
static void updated(char **)
{
    int *data = zeros();
    cudaGraphExec_t runnable = nullptr;
    for (int i = 0; i < 8; i++) {
        cudaGraph_t captured = capture_bump(data, BLOCKS / (1 + i % 2));
        cudaGraphExecUpdateResultInfo outcome;
        CHECK(runnable ? cudaGraphExecUpdate(runnable, captured, &outcome)
                       : cudaGraphInstantiate(&runnable, captured, 0));
        CHECK(cudaGraphLaunch(runnable, cudaStreamPerThread));
        CHECK(cudaGraphDestroy(captured));
    }
    print_result(data);
}

// One executable graph, whose node gets another grid and another array after the first launch.
static void edited(char **)
{
    int *data = zeros();
    cudaGraph_t graph = capture_bump(zeros(), BLOCKS);
    cudaGraphExec_t runnable;
    cudaGraphNode_t node;
    cudaKernelNodeParams launch;
    size_t count = 1;
    bool prints = false;
    void *arguments[] = {&data, &prints};
    CHECK(cudaGraphGetNodes(graph, &node, &count));
    CHECK(cudaGraphKernelNodeGetParams(node, &launch));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    launch.gridDim = BLOCKS / 2;
    launch.kernelParams = arguments;
    for (int i = 0; i < 8; i++) {
        CHECK(cudaGraphLaunch(runnable, cudaStreamPerThread));
        CHECK(cudaGraphExecKernelNodeSetParams(runnable, node, &launch));
    }
    print_result(data);
}

// Three nodes of one shape, each with an array of its own.
static void siblings(char **)
{
    int *arrays[] = {zeros(), zeros(), zeros()};
    cudaGraph_t graph = capture([&] {
        for (int *data : arrays)
            bump<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(data, false);
    });
    cudaGraphExec_t runnable;
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    for (int i = 0; i < 4; i++)
        CHECK(cudaGraphLaunch(runnable, cudaStreamPerThread));
    print_result(arrays[1]);
}

// A kernel in one graph launches another graph.
static void from_device(char **)
{
    int *data = zeros();
    cudaGraphExec_t inner, outer;
    CHECK(cudaGraphInstantiate(&inner, capture_bump(data, BLOCKS / 2),
                               cudaGraphInstantiateFlagDeviceLaunch));
    CHECK(cudaGraphUpload(inner, cudaStreamPerThread));
    CHECK(cudaGraphInstantiate(
        &outer, capture([&] { launch_graph<<<1, 1, 0, cudaStreamPerThread>>>(inner); }), 0));
    for (int i = 0; i < 8; i++) {
        CHECK(cudaGraphLaunch(outer, cudaStreamPerThread));
        bump<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(data, false);
    }
    print_result(data);
}

#if CUDART_VERSION >= 12040
KERNEL bump_until(int *data, cudaGraphConditionalHandle goes_on)
{
    int value = data[STRIDE * thread_index()] += 1;
    if (thread_index() == 0)
        cudaGraphSetConditional(goes_on, value < 8);
}

// The GPU itself decides how often the body runs.
static void conditional(char **)
{
    int *data = zeros();
    cudaGraph_t graph, body;
    cudaGraphNode_t loop;
    cudaGraphExec_t runnable;
    cudaGraphNodeParams node = {};
    node.type = cudaGraphNodeTypeConditional;
    node.conditional.type = cudaGraphCondTypeWhile;
    node.conditional.size = 1;
    bump<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(data, false);
    CHECK(cudaGraphCreate(&graph, 0));
    CHECK(cudaGraphConditionalHandleCreate(&node.conditional.handle, graph, 1,
                                           cudaGraphCondAssignDefault));
#if CUDART_VERSION >= 13000
    CHECK(cudaGraphAddNode(&loop, graph, nullptr, nullptr, 0, &node));
#else
    CHECK(cudaGraphAddNode(&loop, graph, nullptr, 0, &node));
#endif
    CHECK(cudaStreamBeginCaptureToGraph(cudaStreamPerThread, node.conditional.phGraph_out[0],
                                        nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
    bump_until<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(data, node.conditional.handle);
    CHECK(cudaStreamEndCapture(cudaStreamPerThread, &body));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    CHECK(cudaGraphLaunch(runnable, cudaStreamPerThread));
    for (int i = 0; i < 3; i++)
        bump<<<BLOCKS, THREADS, 0, cudaStreamPerThread>>>(data, false);
    CHECK(cudaGraphLaunch(runnable, cudaStreamPerThread));
    print_result(data);
}
#else
static void conditional(char **)
{
    puts("needs CUDA 12.4");
}
#endif

int main(int argc, char **argv)
{
    const Mode modes[] = {{"dependent", dependent},    {"printing", printing},
                          {"updated", updated},        {"edited", edited},
                          {"siblings", siblings},      {"from-device", from_device},
                          {"conditional", conditional}};
    return run_mode(modes, argc, argv);
}

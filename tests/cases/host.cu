// Programs that lose their time on the host's side. Usage: host MODE [after], where "after" is
// the hand-cured twin. It prints the microseconds of its loop, with what the cure costs once.
#include "harness.cuh"
#include <chrono>
#include <cstring>
#include <vector>

constexpr size_t M = 1 << 20, SMALL = 1 << 15;
constexpr int ROUND = 20;

static float *a, *b;
static cudaStream_t stream;

KERNEL smooth(const float *in, float *out, int shift)
{
    size_t i = thread_index();
    out[i] = 0.5f * (in[i] + in[i + shift]);
}

void launch(size_t count, int step, const float *in = nullptr)
{
    smooth<<<count / 256, 256, 0, stream>>>(in ? in : step % 2 ? b : a, step % 2 ? a : b, step);
}

// No two launches are alike, so no graph can repeat them.
void waits(bool is_cured)
{
    for (int step = 0; step < 4000; step++) {
        launch(SMALL, step);
        if (!is_cured)
            CHECK(cudaStreamSynchronize(stream));
    }
}

void launch_round()
{
    for (int step = 0; step < ROUND; step++)
        launch(SMALL, step);
}

void rounds(bool is_cured)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    if (is_cured) {
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        launch_round();
        CHECK(cudaStreamEndCapture(stream, &graph));
        CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    }
    for (int round = 0; round < 200; round++) {
        if (is_cured)
            CHECK(cudaGraphLaunch(runnable, stream));
        else
            launch_round();
    }
}

static std::vector<float> result(16 * M, 1);

void copy_out(bool is_cured, int times)
{
    size_t bytes = result.size() * sizeof(float);
    if (is_cured)
        CHECK(cudaHostRegister(result.data(), bytes, cudaHostRegisterDefault));
    for (int step = 0; step < times; step++) {
        launch(result.size(), 0);
        CHECK(cudaMemcpy(result.data(), b, bytes, cudaMemcpyDeviceToHost));
    }
    if (is_cured)
        CHECK(cudaHostUnregister(result.data()));
}

static float *mapped_input;

void mapped(bool is_cured)
{
    if (is_cured)
        CHECK(cudaMemcpy(a, mapped_input, 4 * M * sizeof(float), cudaMemcpyHostToDevice));
    for (int step = 0; step < 20; step++)
        launch(4 * M, 0, is_cured ? a : mapped_input);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)(bool);
    } modes[] = {{"waits", waits},
                 {"rounds", rounds},
                 {"copies", [](bool is_cured) { copy_out(is_cured, 30); }},
                 {"copy", [](bool is_cured) { copy_out(is_cured, 1); }},
                 {"mapped", mapped}};
    for (auto &mode : modes) {
        if (argc < 2 || strcmp(argv[1], mode.name))
            continue;
        CHECK(cudaMalloc(&a, 17 * M * sizeof(float)));
        CHECK(cudaMalloc(&b, 17 * M * sizeof(float)));
        CHECK(cudaMallocHost(&mapped_input, 4 * M * sizeof(float)));
        CHECK(cudaStreamCreate(&stream));
        launch(SMALL, 0);
        CHECK(cudaDeviceSynchronize());
        auto start = std::chrono::steady_clock::now();
        mode.run(argc > 2);
        CHECK(cudaDeviceSynchronize());
        std::chrono::duration<double, std::micro> us = std::chrono::steady_clock::now() - start;
        printf("%s %.0f\n", mode.name, us.count());
        return 0;
    }
    fputs("usage: host MODE [after]\n", stderr);
    return 2;
}

// Copies, memsets and waits of every kind. A line that ends in a comment is looked for by that
// word.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <nvtx3/nvToolsExt.h>
#include <thread>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <unistd.h>

constexpr size_t count = 1 << 20, bytes = count * sizeof(float);
__constant__ float factor;
static float *device, *other, *pageable, *pinned;

__global__ void scale(float *data)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] *= factor;
}

namespace
{
template <int Step> __global__ void add(float *data)
{
    data[blockIdx.x * blockDim.x + threadIdx.x] += Step;
}
} // namespace

static void __attribute__((noinline)) step(int number)
{
    pageable[count / 3] = number / 3;
    cudaMemcpy(device, pageable, bytes, cudaMemcpyHostToDevice); // upload
    scale<<<count / 256, 256>>>(device);                         // plain
    cudaDeviceSynchronize();                                     // device-wait
    add<2><<<count / 256, 256>>>(device);                        // template
    cudaMemcpy(pinned, device, bytes, cudaMemcpyDeviceToHost);   // download
    printf("%g\n", pinned[count / 3]);
}

static void __attribute__((noinline)) use_stream(cudaStream_t stream)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    for (int i = 0; i < 2; i++)
        cudaMemcpyAsync(other, pinned, bytes, cudaMemcpyDefault, stream); // queued
    cudaMemsetAsync(other, 0, 4096, stream);                              // memset
    cudaEventRecord(event, stream);
    cudaEventSynchronize(event);                                                    // event-wait
    cudaMemcpy2DAsync(other, 512, device, 256, 128, 64, cudaMemcpyDefault, stream); // plane
    cudaStreamSynchronize(stream);                                                  // stream-wait
    cudaMemcpy(other, device, 1024, cudaMemcpyHostToDevice);                        // misnamed
    cudaEventDestroy(event);
}

static void __attribute__((noinline)) use_graph(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(other, pinned, bytes / 2, cudaMemcpyHostToDevice, stream);
    add<3><<<count / 256, 256, 0, stream>>>(other);
    cudaMemcpyAsync(pinned, other, bytes / 4, cudaMemcpyDeviceToHost, stream);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&runnable, graph);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(runnable, stream); // graph
    cudaStreamSynchronize(stream);
    printf("%g\n", pinned[0]);
}

int main()
{
    const float two = 2;
    cudaStream_t stream;
    cudaMalloc(&device, bytes);
    cudaMalloc(&other, bytes);
    cudaMallocHost(&pinned, bytes);
    pageable = (float *)calloc(count, sizeof(float));
    cudaStreamCreate(&stream);
    cudaMemcpyToSymbol(factor, &two, sizeof two); // symbol
    for (int number = 0; number < 6; number++) {
        nvtxRangePushA("step");
        step(number);
        nvtxRangePop();
        add<1><<<count / 256, 256>>>(other);
        usleep(20000);
    }
    std::thread(use_stream, stream).join();
    use_graph(stream);
    thrust::device_ptr<float> first(device);
    printf("%g\n", thrust::reduce(first, first + count)); // thrust
    return cudaGetLastError();
}

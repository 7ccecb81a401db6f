// Losses of neural networks, with their gradients.
#pragma once
#include "../arrays.cuh"

KERNEL loss_cross_entropy(float *gradient, const float *probabilities, const unsigned *targets,
                          int classes, int rows)
{
    size_t i = thread_index();
    if (i >= (size_t)rows * classes)
        return;
    int row = i / classes, label = i % classes;
    gradient[i] = (probabilities[i] - (label == targets[row])) / rows;
}

KERNEL loss_huber(float *__restrict__ gradient, float *__restrict__ block_totals,
                  const float *__restrict__ predicted, const float *__restrict__ target, size_t n)
{
    float sum = 0;
    for (size_t i = thread_index(); i < n; i += grid_threads()) {
        float miss = predicted[i] - target[i], clipped = fminf(fmaxf(miss, -0.5f), 0.5f);
        sum += clipped * (miss - clipped / 2);
        gradient[i] = clipped;
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        block_totals[blockIdx.x] = sum;
}

inline void run_loss()
{
    const int rows = 1024, classes = 50257, n = rows * classes, pixels = 16 * 3 * 512 * 512;
    Array<float> gradient(n), predicted(n), target(pixels), totals(1024);
    Array<unsigned> labels(rows, anywhere_below(classes));
    TIME(loss_cross_entropy, blocks_for(n, 256), 256, gradient, predicted, labels, classes, rows);
    TIME(loss_huber, 1024, 256, gradient, totals, predicted, target, pixels);
}

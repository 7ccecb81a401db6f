// Further families of kernels, irregular ones among them.
#include "set_aside/convolution.cuh"
#include "set_aside/finance.cuh"
#include "set_aside/histogram.cuh"
#include "set_aside/layout.cuh"
#include "set_aside/normalization.cuh"
#include "set_aside/particles.cuh"
#include "set_aside/scan.cuh"
#include "set_aside/spmv.cuh"
#include "set_aside/tridiagonal.cuh"

int main()
{
    run_convolution();
    run_finance();
    run_histogram();
    run_layout();
    run_normalization();
    run_particles();
    run_scan();
    run_spmv();
    run_tridiagonal();
}

// Families that were kept out of the first tuning of the model. Their single results have been
// studied since, so those of unseen.cu judge it.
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

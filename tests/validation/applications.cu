// Families from scientific computing, imaging and machine learning.
#include "applications/activation.cuh"
#include "applications/atmosphere.cuh"
#include "applications/attention.cuh"
#include "applications/camera.cuh"
#include "applications/elimination.cuh"
#include "applications/hydro.cuh"
#include "applications/loss.cuh"
#include "applications/mesh.cuh"
#include "applications/patches.cuh"
#include "applications/quantization.cuh"
#include "applications/resampling.cuh"
#include "applications/spins.cuh"
#include "applications/tables.cuh"
#include "applications/tomography.cuh"
#include "applications/wavelet.cuh"

int main()
{
    run_activation();
    run_atmosphere();
    run_attention();
    run_camera();
    run_elimination();
    run_hydro();
    run_loss();
    run_mesh();
    run_patches();
    run_quantization();
    run_resampling();
    run_spins();
    run_tables();
    run_tomography();
    run_wavelet();
}

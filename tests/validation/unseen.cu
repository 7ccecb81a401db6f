// The families that judge the model. They were written without regard to it, and no change to it
// may be chosen by how single kernels of these do.
#include "unseen/activation.cuh"
#include "unseen/atmosphere.cuh"
#include "unseen/attention.cuh"
#include "unseen/camera.cuh"
#include "unseen/elimination.cuh"
#include "unseen/hydro.cuh"
#include "unseen/loss.cuh"
#include "unseen/mesh.cuh"
#include "unseen/patches.cuh"
#include "unseen/quantization.cuh"
#include "unseen/resampling.cuh"
#include "unseen/spins.cuh"
#include "unseen/tables.cuh"
#include "unseen/tomography.cuh"
#include "unseen/wavelet.cuh"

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

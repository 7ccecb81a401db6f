/* The callback ids of driver calls that CUDA 12.2's headers lack. Ids never change, and the library
 * that is loaded may be newer than the build. One that is older refuses to watch them. */
#pragma once

enum wg_newer_call {
    WG_CBID_cuStreamBeginCaptureToGraph = 720,
    WG_CBID_cuStreamBeginCaptureToGraph_ptsz = 721,
    WG_CBID_cuCtxSynchronize_v2 = 800,
    WG_CBID_cuLaunchHostFunc_v2 = 831,
    WG_CBID_cuLaunchHostFunc_v2_ptsz = 832,
    WG_CBID_cuStreamBeginRecaptureToGraph = 846,
    WG_CBID_cuStreamBeginRecaptureToGraph_ptsz = 847,
};

/* The callback ids of driver calls that CUDA 12.2's headers lack. Ids never change, and the library
 * that is loaded may be newer than the build. One that is older refuses to watch them. */
#pragma once

enum wg_newer_call {
    WG_CBID_cuStreamBeginCaptureToGraph = 720,
    WG_CBID_cuStreamBeginCaptureToGraph_ptsz = 721,
    WG_CBID_cuGreenCtxStreamCreate = 758,
    WG_CBID_cuMemcpyBatchAsync = 776,
    WG_CBID_cuMemcpyBatchAsync_ptsz = 777,
    WG_CBID_cuMemcpy3DBatchAsync = 778,
    WG_CBID_cuMemcpy3DBatchAsync_ptsz = 779,
    WG_CBID_cuMemcpyBatchAsync_v2 = 796,
    WG_CBID_cuMemcpyBatchAsync_v2_ptsz = 797,
    WG_CBID_cuMemcpy3DBatchAsync_v2 = 798,
    WG_CBID_cuMemcpy3DBatchAsync_v2_ptsz = 799,
    WG_CBID_cuCtxSynchronize_v2 = 800,
    WG_CBID_cuLaunchHostFunc_v2 = 831,
    WG_CBID_cuLaunchHostFunc_v2_ptsz = 832,
    WG_CBID_cuStreamBeginRecaptureToGraph = 846,
    WG_CBID_cuStreamBeginRecaptureToGraph_ptsz = 847,
};

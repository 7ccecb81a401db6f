"""NVIDIA's libraries, whose kernels have no line table: cuFFT, cuSPARSE, cuBLAS, Thrust and CUB."""

import cupy
from cupyx.scipy import sparse

SIZE = 1 << 18

values = cupy.arange(SIZE, dtype=cupy.float32) % 7
rows = cupy.arange(SIZE + 1, dtype=cupy.int32)
matrix = sparse.csr_matrix((values, rows[:-1] * 33 % SIZE, rows), shape=(SIZE, SIZE))
square = values.reshape(512, 512)
for _ in range(3):
    results = [cupy.fft.fft2(square), matrix @ values, square @ square, cupy.sort(values)]
print([complex(result.sum()) for result in results])

import sys

import numpy as np

host = np.ones(1 << 20, np.float32)
if sys.argv[1] == "torch":
    import torch

    for _ in range(4):
        data = torch.from_numpy(host).cuda()  # upload
        data = torch.sin(data)  # launch
        print(data.cpu()[0])  # download
else:
    import cupy

    data = cupy.empty(host.shape, host.dtype)
    for _ in range(4):
        data.set(host)  # upload
        result = cupy.sin(data)  # launch
        print(result.get()[0])  # download

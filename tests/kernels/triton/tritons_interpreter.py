"""Runs the kernels of a file in Triton's own interpreter, with numpy's arrays in place of torch's tensors."""

import os
import pickle
import runpy
import sys

os.environ["TRITON_INTERPRET"] = "1"


class Tensor:
    """It is also its own storage, and its own copy on the host."""

    def __init__(self, array):
        self.array, self.dtype = array, array.dtype.name

    def data_ptr(self):
        return self.array.ctypes.data

    def _itself(self, *arguments, **keywords):
        return self

    untyped_storage = cpu = new_empty = set_ = copy_ = storage_offset = size = stride = _itself


if __name__ == "__main__":
    kernels = runpy.run_path(sys.argv[1])
    launches = pickle.load(sys.stdin.buffer)
    for name, (grid, arrays) in launches.items():
        kernels[name][(grid,)](*map(Tensor, arrays))
    pickle.dump({name: arrays[-1] for name, (_, arrays) in launches.items()}, sys.stdout.buffer)

"""Runs a kernel on PoCL. It is a program of its own, since PoCL starts threads and the tests fork.

python pocl.py SOURCE INPUT OUTPUT_BYTES WORK_ITEMS prints the output's bytes.
"""

import sys
from pathlib import Path

import numpy as np

ABSENT = 77


def main(source, data, size, items):
    import pyopencl as cl

    try:
        platform = next(each for each in cl.get_platforms() if "Portable" in each.name)
    except (cl.Error, StopIteration):
        sys.exit(ABSENT)
    context, out = cl.Context(platform.get_devices()[:1]), np.zeros(size, np.uint8)
    queue, program = cl.CommandQueue(context), cl.Program(context, source).build("-w -cl-opt-disable")
    buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=each) for each in (out, data)]
    program.k(queue, (items,), (1,), *buffers)
    cl.enqueue_copy(queue, out, buffers[0])
    sys.stdout.buffer.write(out.tobytes())


if __name__ == "__main__":
    main(Path(sys.argv[1]).read_text(), Path(sys.argv[2]).read_bytes(), int(sys.argv[3]), int(sys.argv[4]))

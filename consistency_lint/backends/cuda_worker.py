"""The child process of the GPU back end: reads a request from a folder, and leaves the answer there."""

import pickle
import sys
from pathlib import Path
from typing import Any

import cupy
import numpy as np

_ALIGNMENT = 256  # as cudaMalloc gives
_GUARD = 0x5C


def describe() -> str:
    runtime = cupy.cuda.runtime
    if not runtime.getDeviceCount():
        raise RuntimeError("there is no CUDA device")
    driver = runtime.driverGetVersion()
    name = runtime.getDeviceProperties(runtime.getDevice())["name"].decode()
    return f"{name}, CUDA driver {driver // 1000}.{driver % 1000 // 10}, CuPy {cupy.__version__}"


def launch(function: Any, grid: Any, block: Any, shared: int, arguments: list[Any], runs: int) -> dict[str, Any]:
    """Each buffer gets guard bytes on both sides, since a GPU lets a small overrun pass."""
    if shared > 48 * 1024:
        function.max_dynamic_shared_size_bytes = shared
    buffers = {}
    for name, data, is_output in (each for each in arguments if isinstance(each, tuple)):
        size = data.shape[1]
        host = np.full((runs if is_output else len(data), size + -size % _ALIGNMENT + 2 * _ALIGNMENT), _GUARD, np.uint8)
        inside = np.s_[:, _ALIGNMENT : _ALIGNMENT + size]
        host[inside] = data
        buffers[name] = host, cupy.asarray(host), inside, is_output

    def passed(argument: Any, run: int) -> Any:
        if isinstance(argument, bytes):
            return np.frombuffer(argument, f"<u{len(argument)}")[0]  # CuPy passes a numpy scalar's bytes as they are
        device = buffers[argument[0]][1]
        return device[run % len(device), _ALIGNMENT:]

    for run in range(runs):
        function(grid, block, tuple(passed(each, run) for each in arguments), shared_mem=shared)
    cupy.cuda.runtime.deviceSynchronize()

    outputs = {}
    for name, (host, device, inside, is_output) in buffers.items():
        after = cupy.asnumpy(device)
        if is_output:
            outputs[name] = host[inside] = after[inside].copy()
        if not np.array_equal(after, host):
            raise RuntimeError(f"the kernel writes {'outside' if is_output else 'to the input'} `{name}`")
    return outputs


def main(folder: Path) -> None:
    request = pickle.loads((folder / "request").read_bytes())
    if request:
        function = cupy.RawModule(path=str(folder / "module.ptx")).get_function(request["entry"])
        answer: object = [launch(function, *each) for each in request["launches"]]
    else:
        answer = describe()
    (folder / "answer").write_bytes(pickle.dumps(answer))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

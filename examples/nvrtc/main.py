"""Compiles a kernel with NVRTC and runs it, through CuPy.

cuctor --device-only --bake smooth.cu -o smooth.baked.cu
python3 main.py smooth.baked.cu
"""

import sys
from pathlib import Path

import cupy


def main(source: str) -> None:
    smooth = cupy.RawKernel(Path(source).read_text(), "smooth")
    pulse = cupy.array([0, 0, 1, 0, 0], dtype=cupy.float32)
    result = cupy.empty_like(pulse)
    smooth((1,), (pulse.size,), (pulse, result, cupy.int32(pulse.size)))
    print(*(f"{value:.3f}" for value in result.tolist()))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])

"""Drives the module from Python: main.py MODULE.cubin PREFIX/lib/libcuctor_module.so"""

import os
import sys
from ctypes import CDLL, addressof, byref, c_int, c_void_p


def call(library: CDLL, function: str, *arguments: object) -> None:
    if result := library[function](*arguments):
        sys.exit(f"{function} failed with CUDA error {result}")


def main(cubin: str, module_library: str) -> None:
    cuda, cuctor = CDLL("libcuda.so.1"), CDLL(module_library)
    device, context, module, next_sample = c_int(), c_void_p(), c_void_p(), c_void_p()
    call(cuda, "cuInit", 0)
    call(cuda, "cuDeviceGet", byref(device), 0)
    call(cuda, "cuDevicePrimaryCtxRetain", byref(context), device)
    call(cuda, "cuCtxSetCurrent", context)
    call(cuda, "cuModuleLoad", byref(module), os.fsencode(cubin))
    call(cuda, "cuModuleGetFunction", byref(next_sample), module, b"next_sample")

    call(cuctor, "cuctor_module_init", module)
    for phase in map(c_int, range(1, 5)):
        arguments = (c_void_p * 1)(addressof(phase))
        call(cuda, "cuLaunchKernel", next_sample, 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
    call(cuctor, "cuctor_module_fini", module)

    call(cuda, "cuModuleUnload", module)
    call(cuda, "cuDevicePrimaryCtxRelease_v2", device)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])

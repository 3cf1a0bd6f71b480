// Lets clangd read a source that is written for cuctor. `cuctor --clangd` has it included first.
//
// Clang drops a device object that has a dynamic initializer. Here such objects are ordinary
// globals, and every function may run on either side, so that kernels can use them.
#pragma once
#pragma clang system_header

#include <__clang_cuda_runtime_wrapper.h>

// Clang's versions of these tell their overloads apart by `__device__`.
#include <algorithm>
#include <complex>
#include <new>

#undef __constant__
#undef __device__
#undef __managed__
#undef __shared__
#define __constant__
#define __device__
#define __managed__
#define __shared__

#pragma clang force_cuda_host_device begin

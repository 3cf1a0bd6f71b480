// For hosts that load a cubin, PTX or fatbin through the driver API. Link with -lcuctor_module, or
// load libcuctor_module.so from any language.
#pragma once

#include <cuda.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Constructs the module's device-built objects in the current context, which must be the one that
/// loaded it, and waits for that. Objects that are built already stay as they are, and a module
/// that has none needs no call. A failure is also described on standard error.
CUresult cuctor_module_init(CUmodule module);

/// Waits for the current context, and destroys those objects in reverse order.
CUresult cuctor_module_fini(CUmodule module);

#ifdef __cplusplus
}
#endif

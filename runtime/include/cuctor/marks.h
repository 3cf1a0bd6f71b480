// Marks that tell cuctor how to treat an object. They expand to nothing in every compiler.
#pragma once

#ifdef __CUCTOR__
#define CUCTOR_DETAIL_MARK(name) __attribute__((annotate("cuctor." #name)))
#else
#define CUCTOR_DETAIL_MARK(name)
#endif

/// On an object: reserve its storage, and neither construct nor destroy it.
#define CUCTOR_NO_INIT CUCTOR_DETAIL_MARK(no_init)

/// On an array: its elements may be constructed concurrently, by a device thread each.
#define CUCTOR_PARALLEL CUCTOR_DETAIL_MARK(parallel)

/// On an object: nothing moves after its first upload but by cuctor::upload, cuctor::download and
/// CUDA's symbol calls.
#define CUCTOR_MANUAL CUCTOR_DETAIL_MARK(manual)

/// On a field or an object: the device never follows its pointers, so copy them as they are.
#define CUCTOR_HOST_POINTER CUCTOR_DETAIL_MARK(host_pointer)

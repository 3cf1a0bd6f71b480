// The frame that the stand-in's driver functions share.
#pragma once

#include <string_view>

#include "machine.h"

namespace stand_in {

template <class Body>
CUresult driver_call(const char* function, Body body) {
  return static_cast<CUresult>(call(function, [&](Machine& machine) {
    return machine.is_started ? body(machine) : cudaErrorInitializationError;
  }));
}

/// A function for cuGetProcAddress to give.
template <class Function>
std::pair<std::string_view, void*> entry(const char* name, Function* function) {
  return {name, reinterpret_cast<void*>(function)};
}

std::map<std::string_view, void*> list_stream_functions();

}  // namespace stand_in

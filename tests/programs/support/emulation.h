// The stand-in runs no device code. So kernels are compiled a second time, for the host, in a file
// that includes this and in which an object's name stands for the stand-in's copy of its symbol.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "machine.h"
#include "stand_in.h"

namespace emulated {

[[noreturn]] inline void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
}

/// The stand-in could read host memory, where a GPU would fault.
template <class T>
T* follow(T* pointer) {
  if (stand_in::Machine::get().find(pointer) == nullptr) fail("a kernel follows a host pointer");
  return pointer;
}

/// A symbol of the running kernel's file.
inline const char* file_marker;

inline std::string mangle(const std::string& name) { return std::to_string(name.size()) + name; }

/// Goes by name, since an object whose address host code takes is treated with more care.
inline void* find_symbol(const std::string& space, const std::string& name) {
  const auto& symbols = stand_in::Machine::get().symbols;
  void** module = nullptr;
  for (const auto& [handle, symbol] : symbols) {
    if (symbol.name == file_marker) module = symbol.module;
  }
  const std::string ending = mangle(name) + "E";
  const void* found = nullptr;
  for (const auto& [handle, symbol] : symbols) {
    const std::size_t at = symbol.name.rfind(ending);
    if (at == std::string::npos || at + ending.size() != symbol.name.size()) continue;
    if (symbol.name.find(mangle(space)) == std::string::npos) continue;
    // This one is the reference by which device code names the storage.
    if (symbol.name.find("cuctor_device") != std::string::npos) continue;
    // Without -rdc, an inline object may have a symbol in each file.
    if (found == nullptr || symbol.module == module) found = handle;
  }
  if (found == nullptr) fail("no symbol has the name " + space + "::" + name);
  return stand_in::symbol(found);
}

template <class T>
T& object(const char* space, const char* name) {
  return *static_cast<T*>(find_symbol(space, name));
}

template <class... Parameters>
bool bind(void (*kernel)(Parameters...), void (*emulation)(Parameters...), const char* marker) {
  stand_in::emulate(kernel, [=](Parameters... arguments) {
    file_marker = marker;
    emulation(arguments...);
  });
  return true;
}

}  // namespace emulated

#define FOLLOW(pointer) ::emulated::follow(pointer)
#define DISPATCH(call) 0

#include "prelude.h"

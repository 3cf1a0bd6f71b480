// Writes the object file that tells the runtime which variables plain C++ files name.
#pragma once

#include <elf.h>

#include <map>
#include <string>

namespace cuctor::link {

/// For each variable's symbol, whether the use is certain to be of its value.
using PlainUses = std::map<std::string, bool, std::less<>>;

/// Defines the table of runtime/src/process/plain_files.cpp, for the processor of `model`. A
/// program also offers it to its libraries.
std::string table_object(const PlainUses& uses, const Elf64_Ehdr& model, bool is_program);

}  // namespace cuctor::link

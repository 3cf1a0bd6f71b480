#include "lto_inputs.h"

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

namespace cuctor::link {
namespace {

bool is_cxx_function(const std::string& symbol) {
  char* name = abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr);
  const bool has_parameters = name != nullptr && std::strchr(name, '(') != nullptr;
  std::free(name);
  return has_parameters;
}

}  // namespace

// The number of files; for each a line "PATH COUNT", and so many lines "SLOT ID RESOLUTION NAME".
std::optional<std::vector<LtoInput>> read_lto_inputs(const std::string& resolution_file) {
  std::ifstream stream(resolution_file);
  std::size_t file_count = 0;
  stream >> file_count;
  std::vector<LtoInput> inputs;
  for (std::string line; inputs.size() != file_count;) {
    if (!std::getline(stream >> std::ws, line)) return std::nullopt;
    LtoInput& input = inputs.emplace_back();
    for (auto count = std::strtoul(&line[line.rfind(' ') + 1], nullptr, 10); count != 0; --count) {
      std::string ignored;
      std::string resolution;
      std::string name;
      if (!(stream >> ignored >> ignored >> resolution >> name)) return std::nullopt;
      input.has_device_code |= name.rfind("__cudaRegister", 0) == 0;
      if (is_cxx_function(name)) {
        input.functions.push_back(name);
      } else {
        input.symbols.push_back({name, resolution.rfind("PRE", 0) != 0,
                                 resolution.find("IRONLY") != std::string::npos});
      }
    }
  }
  return inputs;
}

}  // namespace cuctor::link

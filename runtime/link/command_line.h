// The linker's own command line, of which its interface tells a plug-in nothing.
#pragma once

#include <string>
#include <vector>

namespace cuctor::link {

/// With the words of its response files.
std::vector<std::string> read_command_line();

}  // namespace cuctor::link

#include "toolchain/nvcc/command.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

#include "support/diagnostic.h"
#include "support/files.h"
#include "toolchain/nvcc/options.h"

namespace cuctor {
namespace {

constexpr unsigned deepest_options_file = 15;

std::vector<std::string> split_list(llvm::StringRef list) {
  std::vector<std::string> items;
  for (const llvm::StringRef item : llvm::split(list, ',')) items.push_back(item.str());
  return items;
}

}  // namespace

NvccCommand::NvccCommand(std::string nvcc, llvm::ArrayRef<std::string> arguments,
                         std::string directory)
    : nvcc_(std::move(nvcc)), directory_(std::move(directory)) {
  read(arguments, 0);
}

void NvccCommand::read(llvm::ArrayRef<std::string> arguments, unsigned depth) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const llvm::StringRef word = arguments[i];
    Item item{"", word.str(), {word.str()}};
    if (word.starts_with("-") && word != "-") {
      const auto [name, value] = word.split('=');
      const NvccOption* option = find_nvcc_option(name);
      item.option = option != nullptr ? option->short_name : name;
      item.value = value;
      if (option != nullptr && option->takes_value && name == word && i + 1 < arguments.size()) {
        item.value = arguments[++i];
        item.words.push_back(item.value);
      }
    }
    if (item.option == "-optf" && read_options_files(item.value, depth)) continue;
    items_.push_back(std::move(item));
  }
}

bool NvccCommand::read_options_files(llvm::StringRef list, unsigned depth) {
  if (depth == deepest_options_file) return false;
  Arguments words;
  for (const std::string& path : split_list(list)) {
    const auto buffer = llvm::MemoryBuffer::getFile(join_path(directory_, path));
    if (!buffer) return false;
    options_files_.push_back(join_path(directory_, path));
    llvm::append_range(words, split_words((*buffer)->getBuffer()));
  }
  read(words, depth + 1);
  return true;
}

NvccCommand::Product NvccCommand::product() const {
  Product product = Product::binary;
  for (const Item& item : items_) {
    const NvccOption* option = find_nvcc_option(item.option);
    if (option != nullptr) product = std::min(product, option->product);
  }
  return product;
}

bool NvccCommand::has_inputs() const { return has(""); }

std::vector<std::string> NvccCommand::cuda_sources() const {
  const std::optional<std::string> language = last_value("-x");
  std::vector<std::string> sources;
  for (const Item& item : items_) {
    if (!item.option.empty()) continue;
    const llvm::StringRef extension = llvm::sys::path::extension(item.value);
    const bool is_binary = llvm::is_contained({".o", ".obj", ".a", ".so"}, extension);
    if (language ? *language == "cu" && !is_binary : extension == ".cu") {
      sources.push_back(item.value);
    }
  }
  return sources;
}

bool NvccCommand::has(llvm::StringRef option) const { return last_value(option).has_value(); }

std::optional<std::string> NvccCommand::last_value(llvm::StringRef option) const {
  for (const Item& item : llvm::reverse(items_)) {
    if (item.option == option) return item.value;
  }
  return std::nullopt;
}

std::vector<std::string> NvccCommand::values(llvm::StringRef option) const {
  std::vector<std::string> values;
  for (const Item& item : items_) {
    if (item.option == option) llvm::append_range(values, split_list(item.value));
  }
  return values;
}

Arguments NvccCommand::arguments(const std::map<std::string, std::string>& replacements) const {
  const auto replace = [&](const std::string& path) {
    const auto found = replacements.find(path);
    return found == replacements.end() ? path : found->second;
  };
  Arguments words;
  for (const Item& item : items_) {
    if (item.option.empty()) {
      words.push_back(replace(item.value));
    } else if (item.option == "-include") {
      llvm::append_values(words, "-include",
                          llvm::join(llvm::map_range(split_list(item.value), replace), ","));
    } else {
      llvm::append_range(words, item.words);
    }
  }
  return words;
}

Arguments NvccCommand::compile_flags() const {
  Arguments words;
  for (const Item& item : items_) {
    // These two are a phase and a flag at once.
    if (item.option == "-dc") words.emplace_back("-rdc=true");
    if (item.option == "-dw") words.emplace_back("-rdc=false");
    const NvccOption* option = find_nvcc_option(item.option);
    const bool is_dropped =
        item.option.empty() ||
        (option != nullptr && (option->product != Product::binary || option->is_incidental));
    if (!is_dropped) llvm::append_range(words, item.words);
  }
  return words;
}

llvm::Expected<std::string> find_nvcc(const std::string& requested) {
  const auto variable = [](llvm::StringRef name) {
    return llvm::sys::Process::GetEnv(name).value_or("");
  };
  const std::string named = requested.empty() ? variable("CUDACXX") : requested;
  const auto on_path = llvm::sys::findProgramByName(named.empty() ? "nvcc" : named);
  if (on_path && llvm::sys::fs::can_execute(*on_path)) return *on_path;
  if (named.empty()) {
    for (const std::string& root : {variable("CUDA_PATH"), variable("CUDA_HOME")}) {
      if (!root.empty() && llvm::sys::fs::can_execute(root + "/bin/nvcc"))
        return root + "/bin/nvcc";
    }
  }
  return input_error("no CUDA toolkit: cannot find " + quote(named.empty() ? "nvcc" : named),
                     "put nvcc on the PATH, or name it with --nvcc or $CUDACXX");
}

Arguments split_words(llvm::StringRef text) {
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

}  // namespace cuctor

#include "toolchain/nvcc/command.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include "support/files.h"

namespace cuctor {
namespace {

constexpr unsigned deepest_options_file = 15;

std::vector<std::string> split_list(llvm::StringRef list) {
  std::vector<std::string> items;
  for (const llvm::StringRef item : llvm::split(list, ',')) items.push_back(item.str());
  return items;
}

/// Splits at white space that is neither escaped nor in double quotes. Single quotes are text.
Arguments split_as_nvcc(llvm::StringRef text) {
  Arguments words;
  for (text = text.ltrim(); !text.empty(); text = text.ltrim()) {
    size_t end = 0;
    for (bool is_quoted = false; end < text.size() && (is_quoted || !llvm::isSpace(text[end]));
         ++end) {
      is_quoted ^= text[end] == '"';
      if (text[end] == '\\') ++end;
    }
    words.push_back(text.take_front(end).str());
    text = text.substr(end);
  }
  return words;
}

/// Drops the double quotes that are not escaped, and the escapes too unless they are to be kept.
std::string unquote(llvm::StringRef word, bool keeps_escapes) {
  std::string text;
  for (size_t i = 0; i < word.size(); ++i) {
    if (word[i] == '"') continue;
    if (word[i] == '\\' && i + 1 < word.size()) text += word.substr(i++, keeps_escapes ? 1 : 0);
    text += word[i];
  }
  return text;
}

/// `text` is an argument, which may hold several flags for the host compiler.
void read_prefix_maps(llvm::StringRef text, std::vector<PrefixMap>& maps) {
  const bool is_one_flag = text.starts_with("-f") && text.count("-prefix-map=") == 1;
  for (const std::string& word : is_one_flag ? Arguments{text.str()} : split_words(text)) {
    const auto [flag, map] = llvm::StringRef(word).split("-prefix-map=");
    const auto [from, to] = map.rsplit('=');
    if (map.contains('=')) maps.push_back({from.str(), to.str(), flag.rsplit("-f").second.str()});
  }
}

}  // namespace

Arguments take_flags_from(const char* variable) {
  Arguments words = split_as_nvcc(llvm::sys::Process::GetEnv(variable).value_or(""));
  unsetenv(variable);
  return words;
}

NvccCommand::NvccCommand(llvm::ArrayRef<std::string> arguments, std::string directory)
    : directory_(std::move(directory)) {
  read(arguments, 0);
}

void NvccCommand::read(llvm::ArrayRef<std::string> arguments, unsigned depth) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const llvm::StringRef word = arguments[i];
    Item item{"", word.str(), {word.str()}};
    if (word.starts_with("-") && word != "-") {
      const auto [name, value] = word.split('=');
      const NvccOption option = find_nvcc_option(name);
      item.option = option.short_name.empty() ? name : option.short_name;
      item.value = value;
      if ((option.traits & NvccOption::valued) != 0 && name == word &&
          !llvm::isDigit(word.back()) && i + 1 < arguments.size()) {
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
    // nvcc unquotes these words twice. On the command line it does so once, and keeps the quotes.
    for (const std::string& word : split_as_nvcc((*buffer)->getBuffer())) {
      words.push_back(unquote(unquote(word, /*keeps_escapes=*/false), /*keeps_escapes=*/true));
    }
  }
  read(words, depth + 1);
  return true;
}

Request NvccCommand::request() const {
  Request request;
  const std::optional<std::string> language = last_value("-x");
  for (const Item& item : items_) {
    request.product = std::min(request.product, find_nvcc_option(item.option).product);
    if (!item.option.empty()) continue;
    const llvm::StringRef extension = llvm::sys::path::extension(item.value);
    const bool is_binary = llvm::is_contained({".o", ".obj", ".a", ".so"}, extension);
    if (language ? *language == "cu" && !is_binary : extension == ".cu") {
      request.sources.push_back(item.value);
    }
  }
  for (const std::string& argument : arguments()) {
    for (const llvm::StringRef flag : llvm::split(argument, ','))
      read_prefix_maps(flag, request.prefix_maps);
  }
  request.option_against_kernels = has("-optix-ir") ? "-optix-ir" : has("-e") ? "--entries" : "";
  request.options_files = options_files_;
  request.output = last_value("-o").value_or("");
  request.output_directory = last_value("-odir").value_or("");
  request.links_cuda = request.product == Product::binary && has("");
  request.cudart = last_value("-cudart") == "shared" ? "-lcudart" : "";
  request.makes_objects = has("-c") || has("-dc");
  request.runs_program = has("-run");
  request.hides_warnings = has("-w");
  request.fails_on_warnings = llvm::is_contained(values("-Werror"), "all-warnings");
  request.has_phony_targets = has("-MP");
  return request;
}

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

Arguments NvccCommand::arguments(const CommandChanges& changes) const {
  const auto replace = [&](const std::string& path) {
    const auto found = changes.paths.find(path);
    return found == changes.paths.end() ? path : found->second;
  };
  Arguments words;
  for (const Item& item : items_) {
    if (item.option.empty()) {
      words.push_back(replace(item.value));
    } else if (item.option == "-include") {
      llvm::append_values(words, "-include",
                          llvm::join(llvm::map_range(split_list(item.value), replace), ","));
    } else if (item.option == "-MMD" && changes.lists_all_headers) {
      words.emplace_back("-MD");
    } else if (!changes.only_builds || (item.option != "-run" && item.option != "-run-args")) {
      llvm::append_range(words, item.words);
    }
  }
  return words;
}

Arguments NvccCommand::compile_flags(llvm::ArrayRef<llvm::StringRef> except) const {
  Arguments words;
  for (const Item& item : items_) {
    // These two are a phase and a flag at once.
    if (item.option == "-dc") words.emplace_back("-rdc=true");
    if (item.option == "-dw") words.emplace_back("-rdc=false");
    const unsigned traits = find_nvcc_option(item.option).traits;
    if (item.option.empty() || llvm::is_contained(except, item.option) ||
        (traits & (NvccOption::phase | NvccOption::incidental)) != 0)
      continue;
    llvm::append_range(words, item.words);
  }
  return words;
}

}  // namespace cuctor

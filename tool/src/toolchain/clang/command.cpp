#include "toolchain/clang/command.h"

#include <clang/Options/Options.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Path.h>

namespace cuctor {
namespace {

namespace driver = clang::options;

constexpr unsigned side_options[] = {driver::OPT_offload_device_only, driver::OPT_offload_host_only,
                                     driver::OPT_offload_host_device};

/// These concern inputs, outputs or reporting, and not how a source is read.
constexpr unsigned incidental_options[] = {
    driver::OPT_INPUT,           driver::OPT_x,           driver::OPT_o,
    driver::OPT_Action_Group,    driver::OPT_M_Group,     driver::OPT_v,
    driver::OPT_save_temps_EQ,   driver::OPT_ftime_trace, driver::OPT_ftime_trace_EQ,
    driver::OPT__serialize_diags};

/// Whether an input, or the name of a library, is CUDA's runtime.
bool is_cudart(llvm::StringRef name) {
  name = llvm::sys::path::filename(name);
  name.consume_front(":");
  name.consume_front("lib");
  return llvm::is_contained({"cudart", "cudart_static"}, name.split('.').first);
}

}  // namespace

bool ClangCommand::Item::is_one_of(llvm::ArrayRef<unsigned> options) const {
  return llvm::any_of(options, [&](unsigned each) { return option.matches(each); });
}

ClangCommand::ClangCommand(llvm::ArrayRef<std::string> arguments, std::string directory)
    : directory_(std::move(directory)) {
  auto words = llvm::map_to_vector(arguments, [](const std::string& word) { return word.c_str(); });
  for (llvm::StringRef word : words) {
    if (word.consume_front("@")) response_files_.push_back(join_path(directory_, word));
  }
  llvm::BumpPtrAllocator allocator;
  llvm::cl::ExpansionContext files(allocator, llvm::cl::TokenizeGNUCommandLine);
  const std::string base = resolve(directory_);
  llvm::consumeError(files.setCurrentDir(base).expandResponseFiles(words));
  read(words);
}

void ClangCommand::read(llvm::ArrayRef<const char*> words) {
  const llvm::opt::OptTable& table = clang::getDriverOptTable();
  const llvm::opt::InputArgList list(words.begin(), words.end());
  for (unsigned next = 0; next < words.size();) {
    const unsigned first = next;
    const std::unique_ptr<llvm::opt::Arg> argument =
        table.ParseOneArg(list, next, llvm::opt::Visibility(driver::ClangOption));
    if (!argument) {
      // It lacks its value, which is for Clang to say.
      items_.push_back({table.getOption(driver::OPT_UNKNOWN), "",
                        Arguments(words.begin() + first, words.end())});
      return;
    }
    if (argument->getOption().matches(driver::OPT__DASH_DASH)) {
      for (const llvm::StringRef input : argument->getValues()) {
        const std::string path = (input.starts_with("-") && input != "-" ? "./" : "") + input.str();
        items_.push_back({table.getOption(driver::OPT_INPUT), path, {path}});
      }
      continue;
    }
    // As Clang's driver does, for the builds that ask for a depfile in this way.
    if (const llvm::ArrayRef<const char*> values = argument->getValues();
        argument->getOption().matches(driver::OPT_Wp_COMMA) && values.size() == 2 &&
        llvm::is_contained({"-MD", "-MMD"}, llvm::StringRef(values[0]))) {
      read({values[0], "-MF", values[1]});
      continue;
    }
    llvm::opt::ArgStringList usual;
    argument->render(list, usual);
    items_.push_back({argument->getOption(),
                      argument->getNumValues() != 0 ? argument->getValue() : "",
                      Arguments(words.begin() + first, words.begin() + next),
                      Arguments(usual.begin(), usual.end())});
  }
}

Product ClangCommand::product() const {
  if (llvm::any_of(items_, [](const Item& item) {
        return item.is_one_of({driver::OPT_E, driver::OPT_M, driver::OPT_MM, driver::OPT__version,
                               driver::OPT_help, driver::OPT__HASH_HASH_HASH,
                               driver::OPT_ccc_print_phases, driver::OPT_ccc_print_bindings});
      })) {
    return Product::nothing_compiled;
  }
  const auto side = llvm::find_if(llvm::reverse(items_),
                                  [](const Item& item) { return item.is_one_of(side_options); });
  if (side != items_.rend() && side->option.matches(driver::OPT_offload_device_only))
    return Product::device_code;
  return has(driver::OPT_Action_Group) || has(driver::OPT_r) || has(driver::OPT_emit_static_lib)
             ? Product::unlinked
             : Product::binary;
}

Request ClangCommand::request() const {
  Request request;
  request.product = product();
  std::string language = "none";
  for (const Item& item : items_) {
    const bool is_input = item.option.matches(driver::OPT_INPUT);
    if (item.option.matches(driver::OPT_x)) {
      language = item.value;
    } else if (is_input && (language == "none" ? llvm::sys::path::extension(item.value) == ".cu"
                                               : language == "cuda" || language == "cu")) {
      request.sources.push_back(item.value);
    } else if ((is_input || item.option.matches(driver::OPT_l)) && is_cudart(item.value)) {
      request.cudart = is_input ? item.value : "-l" + item.value;
    } else if (item.option.matches(driver::OPT_W_Joined) &&
               llvm::is_contained({"error", "no-error"}, item.value)) {
      request.fails_on_warnings = item.value == "error";
    } else if (llvm::StringRef use = item.option.getName();
               use.consume_front("f") && use.consume_back("-prefix-map=")) {
      const auto [from, to] = llvm::StringRef(item.value).split('=');
      request.prefix_maps.push_back({from.str(), to.str(), use.str()});
    }
  }
  // Clang links CUDA's runtime only where it is told to, and may as well be building plain C++.
  request.links_cuda =
      request.product == Product::binary && (!request.sources.empty() || !request.cudart.empty());
  request.options_files = response_files_;
  request.output = last_value(driver::OPT_o).value_or("");
  request.makes_objects = has(driver::OPT_c);
  request.hides_warnings = has(driver::OPT_w);
  request.has_phony_targets = has(driver::OPT_MP);
  return request;
}

std::optional<std::string> ClangCommand::last_value(unsigned option) const {
  for (const Item& item : llvm::reverse(items_)) {
    if (item.option.matches(option)) return item.value;
  }
  return std::nullopt;
}

Arguments ClangCommand::arguments(const CommandChanges& changes) const {
  Arguments words;
  for (const Item& item : items_) {
    const auto replacement = changes.paths.find(item.value);
    if (replacement != changes.paths.end() &&
        item.is_one_of({driver::OPT_INPUT, driver::OPT_include})) {
      if (item.option.matches(driver::OPT_include)) words.emplace_back("-include");
      words.push_back(replacement->second);
    } else if (item.option.matches(driver::OPT_MMD) && changes.lists_all_headers) {
      words.emplace_back("-MD");
    } else {
      llvm::append_range(words, item.words);
    }
  }
  return words;
}

Arguments ClangCommand::compile_flags() const {
  // Those for the linker stay, and must draw no warning.
  Arguments words = {"-Qunused-arguments"};
  for (const Item& item : items_) {
    if (!item.is_one_of(incidental_options) && !item.is_one_of(side_options))
      llvm::append_range(words, item.words);
  }
  return words;
}

bool ClangCommand::links() const {
  return product() == Product::binary || has(driver::OPT_r) || has(driver::OPT_emit_static_lib);
}

Arguments ClangCommand::split_off(const std::string& source, const std::string& object) {
  Arguments alone = links() ? compile_flags() : Arguments{"-Qunused-arguments"};
  std::string language = "none";
  for (Item& item : items_) {
    if (item.option.matches(driver::OPT_x)) language = item.value;
    if (!item.option.matches(driver::OPT_INPUT)) {
      if (!links()) llvm::append_range(alone, item.words);
    } else if (item.value == source) {
      item.words = links() ? Arguments{"-x", "none", object, "-x", language} : Arguments();
    }
  }
  if (links()) llvm::append_values(alone, "-c", "-o", object);
  llvm::append_values(alone, "-x", "cuda", source);
  return alone;
}

Arguments ClangCommand::select(llvm::ArrayRef<unsigned> options) const {
  Arguments words;
  for (const Item& item : items_) {
    if (item.is_one_of(options)) llvm::append_range(words, item.usual_words);
  }
  return words;
}

}  // namespace cuctor

#include "scan/scan.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <set>

#include "scan/skim.h"
#include "support/files.h"
#include "toolchain/host_compiler.h"

namespace cuctor {
namespace {

/// Follows each include into every folder that has the name, since it knows no conditions.
class Scanner {
 public:
  explicit Scanner(const Passes& passes) : passes_(passes) {
    for (const std::string& directory : passes.default_directories) {
      if (!is_cxx_library(directory) && !is_compiler_private(directory))
        system_directories_.insert(*directories_.insert(directory).first);
    }
    read_flags(passes.host);
    for (const Arguments& flags : passes.devices) read_flags(flags);
  }

  bool finds_variable(const std::string& source) {
    if (read(preface_, "") || read_file(source)) return true;
    while (!waiting_.empty()) {
      if (read_file(waiting_.pop_back_val())) return true;
    }
    find_uses_of_static_macros();
    return llvm::any_of(header_macros_,
                        [&](const std::string& m) { return macros_.contains(m); }) ||
           has_device_static();
  }

 private:
  void read_flags(llvm::ArrayRef<std::string> flags) {
    for (const auto& [flag, value] : llvm::zip(flags, flags.drop_front())) {
      if (llvm::is_contained({"-I", "-isystem", "-iquote", "-idirafter"}, flag)) {
        if (is_toolkits(resolve(value))) continue;
        directories_.insert(value);
        if (flag == "-isystem" || flag == "-idirafter") system_directories_.insert(resolve(value));
      } else if (flag == "-include" || flag == "-imacros") {
        preface_ += "#include \"" + value + "\"\n";
      } else if (flag == "-D") {
        const auto [name, definition] = llvm::StringRef(value).split('=');
        preface_ += ("#define " + name + " " + definition + "\n").str();
      }
    }
  }

  /// A macro may be used in another file than the one that defines it, or by another macro.
  void find_uses_of_static_macros() {
    for (size_t known = 0; std::exchange(known, static_macros_.size()) != static_macros_.size();) {
      for (const std::string& text : texts_) {
        const auto is_used = [&](llvm::StringRef macro) {
          return llvm::StringRef(text).contains(macro);
        };
        if (llvm::any_of(static_macros_.keys(), is_used)) note_statics(skim(text, static_macros_));
      }
    }
  }

  void note_statics(const Skim& found) {
    llvm::append_range(heads_of_statics_, found.heads_of_statics);
    static_macros_.insert_range(found.macros_with_statics);
  }

  bool has_device_static() const {
    llvm::SetVector<llvm::StringRef> names(heads_of_statics_.begin(), heads_of_statics_.end());
    for (size_t i = 0; i < names.size(); ++i) {
      const auto macro = macros_.find(names[i]);
      if (macro != macros_.end()) names.insert_range(macro->second);
    }
    return names.contains("__device__") || names.contains("__global__");
  }

  bool is_toolkits(llvm::StringRef real_path) const {
    return llvm::any_of(passes_.toolkit_paths,
                        [&](const std::string& path) { return is_within(real_path, path); });
  }

  void note_header(llvm::StringRef directory, const std::string& name) {
    const std::string path = join_path(directory, name);
    if (!llvm::sys::fs::is_regular_file(path)) return;
    // A header's own includes are found beside the link to it, not beside its target.
    const std::string place =
        join_path(resolve(llvm::sys::path::parent_path(path)), llvm::sys::path::filename(path));
    if (seen_.insert(place).second && !is_toolkits(resolve(place))) waiting_.push_back(place);
  }

  /// In a system header, nvcc drops device code's calls of host functions without a word.
  bool has_unchecked_code(llvm::StringRef path, llvm::StringRef text) const {
    const auto holds_it = [&](const std::string& directory) { return is_within(path, directory); };
    return text.contains("__device__") &&
           (text.contains("system_header") || llvm::any_of(system_directories_, holds_it));
  }

  bool read_file(const std::string& path) {
    const auto buffer = llvm::MemoryBuffer::getFile(path);
    return !buffer || has_unchecked_code(path, (*buffer)->getBuffer()) ||
           read((*buffer)->getBuffer(), llvm::sys::path::parent_path(path));
  }

  bool read(llvm::StringRef text, llvm::StringRef own_directory) {
    const Skim found = skim(text);
    if (found.may_declare_device_variable || found.hides_host_use ||
        (found.has_constexpr_function && passes_.relaxed_constexpr))
      return true;
    texts_.push_back(text.str());
    for (const auto& [name, body] : found.macros) llvm::append_range(macros_[name], body);
    note_statics(found);
    llvm::append_range(header_macros_, found.header_macros);
    for (const std::string& name : found.headers) {
      note_header(own_directory, name);
      if (!searched_.insert(name).second) continue;
      for (const std::string& directory : directories_) note_header(directory, name);
    }
    return false;
  }

  const Passes& passes_;
  std::set<std::string> directories_, system_directories_;
  /// The flags' definitions and forced includes, as directives.
  std::string preface_;
  llvm::StringSet<> searched_, seen_, static_macros_;
  std::vector<std::string> texts_;
  /// The names in all of each macro's definitions.
  llvm::StringMap<std::vector<std::string>> macros_;
  std::vector<std::string> header_macros_, heads_of_statics_;
  llvm::SmallVector<std::string> waiting_;
};

}  // namespace

bool may_hold_device_variable(const std::string& source, const Passes& passes) {
  // A pipe can be read only once, by the compiler.
  return llvm::sys::fs::is_regular_file(source) && Scanner(passes).finds_variable(source);
}

}  // namespace cuctor

// All that cuctor asks of a CUDA compiler. Each folder beside this file implements it for one.
#pragma once

#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

#include "support/diagnostic.h"
#include "support/files.h"
#include "toolchain/passes.h"

namespace cuctor {

enum class Product {
  nothing_compiled,  ///< Preprocessed text, dependencies, a version and the like.
  device_code,       ///< A cubin, PTX and the like: there is no host code.
  unlinked,          ///< Objects, an archive or a device link.
  binary,            ///< A program or a shared library.
};

/// What a command line asks for.
struct Request {
  Product product = Product::binary;
  /// The inputs that are compiled as CUDA.
  std::vector<std::string> sources;
  std::vector<std::string> options_files;
  std::vector<PrefixMap> prefix_maps;
  /// Either may be empty.
  std::string output, output_directory;
  /// The option, if any, under which no kernel of cuctor's could run.
  std::string option_against_kernels;
  /// Whether it links a program or a library with CUDA's runtime, and so needs cuctor's.
  bool links_cuda = false;
  /// How the linker is told of CUDA's runtime, if that must be repeated after cuctor's.
  std::string cudart;
  /// Whether it ends with an object file for each source.
  bool makes_objects = false;
  bool runs_program = false;
  bool hides_warnings = false;
  bool fails_on_warnings = false;
  /// Whether each header in its depfile gets an empty rule.
  bool has_phony_targets = false;
};

struct CommandChanges {
  /// Other files for some of the inputs and forced includes.
  std::map<std::string, std::string> paths;
  /// By source, the `Output::configuration` under which it alone must be compiled.
  std::map<std::string, std::string> configurations;
  /// Whether the command's depfile must list the system's headers too.
  bool lists_all_headers = false;
  /// Where to write such a depfile, for a command that has none.
  std::string added_depfile;
  /// How files are to be named in `__FILE__`, debug information and the like.
  std::vector<PrefixMap> names;
  /// Whether to leave out the run of the program.
  bool only_builds = false;
  /// Whether a use of the other side's variable or function, or a skipped constructor, is an
  /// error, where the compiler would only warn.
  bool fails_on_host_use = false;
};

/// What the messages of a failed compile say.
struct Report {
  /// Where it refuses a device object for the way that it is initialized.
  std::vector<Place> refused;
  /// Whether it does so anywhere, even at a place that cannot be read.
  bool concerns_objects = false;
  /// Whether device code uses a host variable or function.
  bool concerns_host_use = false;
  /// Whether it could not read its command line or a file.
  bool is_fatal = false;
  /// The errors that no rewrite is meant to cure.
  std::vector<Diagnostic> other_errors;
};

/// The files of a program that runs a CUDA source's host code, and needs no CUDA library.
struct ProbeFiles {
  std::string source, object, main_source, program;
  std::map<std::string, std::string> forced_includes;
  std::string configuration;
};

/// A CUDA compiler, under one command line. The commands that it returns run in `directory()`.
class Toolchain {
 public:
  virtual ~Toolchain() = default;

  /// Empty for the current directory.
  virtual const std::string& directory() const = 0;
  virtual const Request& request() const = 0;
  virtual void replace_source(const std::string& source, const std::string& replacement) = 0;
  /// Where the command writes the dependencies of `source`. Empty if it does not.
  virtual std::string depfile_for(const std::string& source) const = 0;

  /// Asks the compiler how it would read a source.
  virtual llvm::Expected<Passes> passes() const = 0;
  virtual Report read_report(llvm::StringRef messages) const = 0;
  /// `messages`, with the user's own lines where they show generated ones.
  virtual std::string without_generated_code(llvm::StringRef messages) const = 0;

  /// With no changes, it is as the user wrote it.
  virtual Arguments command(const CommandChanges& changes) const = 0;
  /// The same as commands to run in turn, where one would not do. `directory` is for what they
  /// hand on.
  virtual std::vector<Arguments> commands(const CommandChanges& changes,
                                          const std::string& /*directory*/) const {
    return {command(changes)};
  }
  /// Runs the program, once the command has built it.
  virtual llvm::Expected<Arguments> run_program() const = 0;
  /// Compiles `source` alone, under the same flags, and writes nothing but `output`. Host code
  /// that uses a device variable, which a rewrite puts right, is no error even under -Werror.
  virtual Arguments compile_alone(const std::string& source, const std::string& output) const = 0;
  /// The functions of the C++ library's device code from which it would silently leave a call out.
  /// A compiler that reports all such calls has none.
  virtual llvm::Expected<std::vector<std::string>> find_dropped_calls(
      const ProbeFiles& /*files*/, const Passes& /*passes*/, const Arguments& /*flags*/) const {
    return std::vector<std::string>();
  }
  /// Puts each function and variable in a section of its own, and leaves out instrumentation.
  virtual Arguments compile_probe(const ProbeFiles& files) const = 0;
  /// Drops unused sections, and starts at `__wrap_main`.
  virtual Arguments link_probe(const ProbeFiles& files) const = 0;
};

}  // namespace cuctor

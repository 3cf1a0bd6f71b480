#include "toolchain/clang/clang.h"

#include <clang/Options/Options.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

#include "toolchain/host_compiler.h"
#include "toolchain/messages.h"

namespace cuctor {

ClangCuda::ClangCuda(std::string program, const Arguments& arguments, std::string directory)
    : program_(std::move(program)),
      arguments_(arguments),
      command_(arguments_, std::move(directory)),
      request_(command_.request()) {}

Arguments ClangCuda::call(const Arguments& flags, const Arguments& more) const {
  Arguments words = {program_};
  llvm::append_range(words, llvm::concat<const std::string>(flags, more));
  return words;
}

Arguments ClangCuda::setup_flags() const {
  using namespace clang::options;
  return command_.select({OPT_target, OPT__sysroot_EQ, OPT_isysroot, OPT_gcc_toolchain,
                          OPT_gcc_install_dir_EQ, OPT_stdlib_EQ, OPT_nostdinc, OPT_nostdincxx,
                          OPT_B, OPT_fuse_ld_EQ, OPT_fopenmp, OPT_fopenmp_EQ});
}

void ClangCuda::replace_source(const std::string& source, const std::string& replacement) {
  *this = ClangCuda(program_, command_.arguments({{{source, replacement}}}), directory());
}

std::string ClangCuda::depfile_for(const std::string& source) const {
  using namespace clang::options;
  if (!command_.has(OPT_MD) && !command_.has(OPT_MMD)) return "";
  if (const std::optional<std::string> named = command_.last_value(OPT_MF)) return *named;
  return std::filesystem::path(
             command_.last_value(OPT_o).value_or(std::filesystem::path(source).filename()))
      .replace_extension(".d");
}

Report ClangCuda::read_report(llvm::StringRef messages) const {
  Report report;
  report.is_fatal = messages.contains("fatal error");
  // Clang takes an initializer for device code, and a note may be all that says so.
  bool is_undecided = false;
  for (const llvm::StringRef line : llvm::split(messages, '\n')) {
    const std::optional<Diagnostic> message = read_headline(line);
    if (!message) continue;
    const llvm::StringRef text = message->text;
    if (message->severity == Diagnostic::Severity::error) {
      report.other_errors.push_back(*message);
      is_undecided = true;
    }
    const bool is_refusal =
        text.contains("initialization is not supported for") ||
        (text.starts_with("reference to __device__") && text.ends_with("in global initializer"));
    const bool crosses_sides = text.starts_with("reference to __host__") ||
                               text.contains("call to __host__ function from");
    if (!is_undecided || (!is_refusal && !crosses_sides)) continue;
    if (is_refusal) report.refused.push_back(message->place);
    report.concerns_objects = true;
    report.other_errors.pop_back();
    is_undecided = false;
  }
  return report;
}

std::string ClangCuda::without_generated_code(llvm::StringRef messages) const {
  return with_users_lines(messages);
}

Arguments ClangCuda::command(const CommandChanges& changes) const {
  Arguments added;
  if (!changes.added_depfile.empty()) added = {"-MD", "-MF", changes.added_depfile};
  for (const PrefixMap& map : combine_maps(changes.names, request_.prefix_maps))
    added.push_back("-f" + map.use + "-prefix-map=" + map.from + "=" + map.to);
  for (const auto& [source, file] : changes.configurations) added.push_back("--config=" + file);
  // A link's response file may hold more than a command line can.
  const bool is_as_given = request_.sources.empty() && !llvm::is_contained(arguments_, "--");
  return call(is_as_given ? arguments_ : command_.arguments(changes), added);
}

/// Clang has no option for one source of several, so each but the last gets a command of its own.
std::vector<Arguments> ClangCuda::commands(const CommandChanges& changes,
                                           const std::string& directory) const {
  // With one name for several objects, it is for Clang to object.
  const bool has_one_name = command_.has(clang::options::OPT_o) && !command_.links();
  if (changes.configurations.empty() || has_one_name) return {command(changes)};
  std::vector<Arguments> all;
  const auto add = [&](const Arguments& arguments, const std::string& source) {
    CommandChanges own = changes;
    own.configurations.clear();
    if (const auto found = changes.configurations.find(source);
        found != changes.configurations.end())
      own.configurations.insert(*found);
    all.push_back(ClangCuda(program_, arguments, this->directory()).command(own));
  };
  ClangCommand rest = command_;
  for (const auto& [number, source] : llvm::enumerate(llvm::drop_end(request_.sources))) {
    const std::string object = join_path(directory, std::to_string(number + 1) + ".o");
    add(rest.split_off(source, object), source);
  }
  add(rest.arguments(), request_.sources.back());
  return all;
}

llvm::Expected<Arguments> ClangCuda::run_program() const {
  return input_error(quote(program_) + " runs no program");
}

Arguments ClangCuda::compile_alone(const std::string& source, const std::string& /*output*/) const {
  // Clang has judged every object before it generates code.
  Arguments more = {"-fsyntax-only", "-x", "cuda", source};
  if (request_.product == Product::device_code) more.emplace_back("--cuda-device-only");
  return call(command_.compile_flags(), more);
}

Arguments ClangCuda::compile_probe(const ProbeFiles& files) const {
  // Instrumentation needs a runtime of its own, which would not have started.
  Arguments flags = ClangCommand(command_.arguments({files.forced_includes}), "").compile_flags();
  if (!files.configuration.empty()) flags.push_back("--config=" + files.configuration);
  return call(flags, {"--cuda-host-only", "-w", "-fno-sanitize=all", "-fno-lto",
                      "-fno-profile-instr-generate", "-fno-coverage-mapping", "-ffunction-sections",
                      "-fdata-sections", "-c", files.source, "-o", files.object});
}

Arguments ClangCuda::link_probe(const ProbeFiles& files) const {
  return call(setup_flags(), {"--driver-mode=g++", "-no-pie", "-Wl,--gc-sections,--wrap=main",
                              files.main_source, files.object, "-o", files.program});
}

}  // namespace cuctor

#include "bake/probe.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ObjCopy/ConfigManager.h>
#include <llvm/ObjCopy/ObjCopy.h>
#include <llvm/Object/Binary.h>
#include <llvm/Support/FormatVariadic.h>

#include <csignal>
#include <cstring>

namespace cuctor {
namespace {

constexpr llvm::StringRef source_name = "source.cu";

/// With nothing to see, the device passes take no time and cannot fail.
constexpr llvm::StringRef host_only_source = R"(#ifndef __CUDA_ARCH__
#include "source.cu"
#endif
)";

/// Drops the constructors of the user's globals. The linker then collects all code that no baked
/// initializer calls, with its references to other files and to CUDA.
llvm::Error remove_startup_code(const std::string& object_path) {
  auto object = llvm::object::createBinary(object_path);
  if (!object) return object.takeError();
  llvm::objcopy::ConfigManager config;
  auto sections = llvm::objcopy::NameOrPattern::create(
      R"((\.rela?)?\.(preinit_array|init_array|fini_array|ctors|dtors).*)",
      llvm::objcopy::MatchStyle::Regex, [](llvm::Error error) { return error; });
  if (auto error = config.Common.ToRemove.addMatcher(std::move(sections))) return error;
  File stripped{object_path};
  llvm::raw_string_ostream out(stripped.text);
  if (auto error = llvm::objcopy::executeObjcopyOnBinary(config, *object->getBinary(), out))
    return error;
  return write_files(stripped);
}

std::vector<Decision*> baked_in_order(Plan& plan) {
  std::vector<Decision*> baked;
  for (Decision& decision : plan.decisions) {
    if (decision.is_evaluated()) baked.push_back(&decision);
  }
  std::stable_partition(baked.begin(), baked.end(),
                        [](const Decision* decision) { return decision->is_early; });
  return baked;
}

std::string without_padding(llvm::StringRef bytes, const Layout& layout) {
  const std::vector<uint8_t> mask = value_bits_of(layout);
  std::string value = bytes.str();
  for (size_t i = 0; i < value.size(); ++i) {
    value[i] = static_cast<char>(value[i] & mask[i % mask.size()]);
  }
  return value;
}

}  // namespace

llvm::Expected<Probe> Probe::build(const Sources& sources, const Plan& plan,
                                   const Toolchain& toolchain, const ProbeSetup& setup) {
  auto directory = ScratchDirectory::create();
  if (!directory) return directory.takeError();
  Probe probe(std::move(*directory), setup.seconds);
  // The probe constructs each object in its storage, with the init function of an ordinary output.
  Plan ordinary = plan;
  ordinary.is_device_only = false;
  for (Decision& decision : ordinary.decisions) decision.is_folded = false;
  Placement placement{probe.path_of(source_name), setup.paths};
  placement.root = setup.root;
  auto output = generate(sources, ordinary, placement);
  if (!output) return output.takeError();

  std::string& text = output->files.front().text;
  text += "\nextern \"C\" void* cuctor_probe(unsigned cuctor_index) {\n";
  for (const auto& [index, site] : llvm::enumerate(output->baked)) {
    probe.indices_[site.key] = index;
    text += llvm::formatv("  if (cuctor_index == {0}) return {1}(&{2}), &{2};\n", index, site.init,
                          site.storage);
  }
  text += "  return nullptr;\n}\n";
  if (auto error = probe.compile(*output, toolchain, setup)) return error;
  return probe;
}

llvm::Error Probe::compile(const Output& output, const Toolchain& toolchain,
                           const ProbeSetup& setup) {
  std::vector<File> files = output.files;
  files.push_back({path_of("host.cu"), host_only_source.str()});
  files.push_back({path_of("main.cpp"), "#include <cuctor/detail/probe.h>\n"});
  if (auto error = make_directories(header_directory_of(path_of(source_name)))) return error;
  if (auto error = write_files(files)) return error;

  const ProbeFiles names{path_of("host.cu"), path_of("host.o"),      path_of("main.cpp"),
                         path_of("probe"),   output.forced_includes, output.configuration};
  const auto build = [&](Arguments arguments) -> llvm::Error {
    llvm::append_range(arguments, setup.runtime_flags);
    auto outcome = capture(arguments, toolchain.directory());
    if (!outcome) return outcome.takeError();
    if (outcome->status != 0) build_failure_ = outcome->out + outcome->err;
    return llvm::Error::success();
  };
  if (auto error = build(toolchain.compile_probe(names)); error || build_failure_) return error;
  if (auto error = remove_startup_code(names.object)) return error;
  return build(toolchain.link_probe(names));
}

Reason Probe::cause_of_end(const Outcome& outcome) const {
  const int signal = outcome.status - 128;
  if (signal == SIGPROF) return {Reason::bake_timed_out, {}, "", "", seconds_};
  if (llvm::StringRef(outcome.err).contains("bad_alloc") || signal == SIGKILL) {
    return {Reason::bake_out_of_memory, {}, "", "", probe_memory_limit >> 30};
  }
  return signal > 0 ? Reason{Reason::bake_crashed, {}, strsignal(signal)}
                    : Reason{Reason::bake_exited};
}

llvm::Expected<std::optional<BakeFault>> Probe::evaluate(Plan& plan) const {
  const std::vector<Decision*> baked = baked_in_order(plan);
  if (baked.empty()) return std::nullopt;
  if (build_failure_) return BakeFault{nullptr, {Reason::bake_does_not_compile}, *build_failure_};

  std::string list;
  for (const Decision* decision : baked) {
    const Object& object = *decision->object;
    list += llvm::formatv("{0} {1}\n", indices_.lookup(object.key), object.layout->size);
  }
  if (auto error = write_files(File{path_of("list"), list})) return error;

  // Addresses change from run to run, and so would a value that took one in unseen.
  for (const bool is_check : {false, true}) {
    auto outcome =
        capture({path_of("probe"), std::to_string(seconds_),
                 std::to_string(probe_memory_limit + plan.device_bytes()), path_of("list")});
    if (!outcome) {
      return BakeFault{nullptr,
                       {Reason::bake_does_not_run},
                       to_failure(outcome.takeError()).diagnostics.front().text};
    }
    llvm::StringRef rest = outcome->out;
    for (Decision* decision : baked) {
      const Layout& layout = *decision->object->layout;
      if (rest.size() < layout.size)
        return BakeFault{decision->object, cause_of_end(*outcome), outcome->err};
      const std::string value = without_padding(rest.take_front(layout.size), layout);
      rest = rest.drop_front(layout.size);
      if (is_check && value != decision->bytes) {
        return BakeFault{decision->object, {Reason::bake_varies}};
      }
      decision->bytes = value;
    }
  }
  return std::nullopt;
}

}  // namespace cuctor

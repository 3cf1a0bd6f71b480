// Device-built objects of an output with no host code. See <cuctor/detail/module_object.h>.

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include "generate/writer.h"

namespace cuctor {
namespace {

constexpr size_t longest_label = 252;

}  // namespace

std::string Writer::module_entries() {
  if (listed_objects_.empty()) return "";
  std::stable_partition(listed_objects_.begin(), listed_objects_.end(),
                        [](const Registration& each) { return each.decision->is_early; });
  std::string text = "// cuctor_module_init and cuctor_module_fini look these up by name.\n";
  for (const auto& [index, entry] : llvm::enumerate(listed_objects_)) {
    const Object& object = entry.object();
    const std::string type = entry.scope + entry.type;
    text += llvm::formatv(
        "extern \"C\" CUCTOR_KERNEL void cuctor_module_init_{0}(void* at) {{ {1}(at); }\n", index,
        entry.scope + entry.init);
    if (object.destruction) {
      text += llvm::formatv(
          "extern \"C\" CUCTOR_KERNEL void cuctor_module_fini_{0}(void* at) {{ "
          "::cuctor::destroy_in_kernel<{1}>(at); }\n",
          index, type);
    }
    const std::string label =
        llvm::formatv("{0} ({1}:{2})", quote(object.name),
                      llvm::sys::path::filename(object.place.file), object.place.line);
    text += llvm::formatv(
        "extern \"C\" {{ __device__ ::cuctor::ModuleObject cuctor_module_object_{0} = {{\n"
        "    &{1}, sizeof({2}), {3}, {4}, {5}, {6}, {7}, nullptr}; }\n",
        index, entry.scope + entry.storage, type, entry.is_parallel ? object.layout->elements() : 1,
        object.memory == Memory::constant, object.destruction.has_value(),
        index + 1 == listed_objects_.size(),
        string_literal(llvm::StringRef(label).take_front(longest_label)));
  }
  if (!plan_.guarded_kernels.empty()) {
    const Object& last = listed_objects_.back().object();
    text += llvm::formatv(
        "static __device__ inline void cuctor_require_module_init() {{\n"
        "  ::cuctor::require_built(cuctor_module_object_{0}, {1}, {2}, {3});\n}\n",
        listed_objects_.size() - 1,
        string_literal("cuctor_module_init has constructed " + quote(last.name)),
        copies_.path_literal(last.place.file), last.place.line);
  }
  return text;
}

}  // namespace cuctor

// Device-built objects of an output with no host code. See <cuctor/detail/module_object.h>.

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include "generate/writer.h"

namespace cuctor {
namespace {

constexpr size_t longest_label = 252;

}  // namespace

std::string Writer::module_entries() {
  std::stable_partition(module_objects_.begin(), module_objects_.end(),
                        [](const Registration& object) { return object.is_early; });
  std::string text;
  if (!module_objects_.empty())
    text += "// cuctor_module_init and cuctor_module_fini look these up by name.\n";
  for (const auto& [index, object] : llvm::enumerate(module_objects_)) {
    const std::string type = object.scope + object.type;
    text += llvm::formatv(
        "extern \"C\" __global__ void cuctor_module_init_{0}(void* at) {{ {1}(at); }\n", index,
        object.scope + object.init);
    if (object.has_destructor) {
      text += llvm::formatv(
          "extern \"C\" __global__ void cuctor_module_fini_{0}(void* at) {{ "
          "cuctor::v1::destroy_in_kernel<{1}>(at); }\n",
          index, type);
    }
    const std::string label =
        llvm::formatv("{0} ({1}:{2})", quote(object.name),
                      llvm::sys::path::filename(object.place.file), object.place.line);
    text += llvm::formatv(
        "extern \"C\" {{ __device__ cuctor::v1::ModuleObject cuctor_module_object_{0} = {{\n"
        "    &{1}, sizeof({2}), {3}, {4}, {5}, {6}, {7}, nullptr}; }\n",
        index, object.scope + object.storage, type,
        object.is_parallel ? object.whole.type->elements() : 1, object.memory == Memory::constant,
        object.has_destructor, index + 1 == module_objects_.size(),
        string_literal(llvm::StringRef(label).take_front(longest_label)));
  }
  return text;
}

}  // namespace cuctor

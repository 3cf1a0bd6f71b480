// The device's copies of unmarked globals. See <cuctor/detail/unmarked.h>.

#include <llvm/Support/FormatVariadic.h>

#include "generate/writer.h"

namespace cuctor {

std::string Writer::write_copy(const Decision& decision) {
  const Object& object = *decision.object;
  const Names names = pool_.take(object.identifier);
  const bool is_baked = decision.strategy == Strategy::bake;
  const Literal pod = is_baked ? literal_of(*object.layout, decision.bytes, names.stem,
                                            !plan_.is_device_only, pods_)
                               : Literal{pods_.type_of(*object.layout)};
  const uint64_t alignment = std::max(object.construction.alignment, object.layout->alignment);

  std::string storage = alignment > pod.type.alignment
                            ? "alignas(" + std::to_string(alignment) + ") static "
                            : "static ";
  storage += keyword_of(object.memory) + (is_baked ? " const " : " ") + names.type() +
             " cuctor_copy" + (is_baked ? " =\n    " + pod.text : "") + ";";
  std::string text =
      comment_on(decision) + filled("typedef " + pod.type.declaring(names.type()) + ";") +
      "namespace " + names.storage() + " {\n" + filled(storage) +
      filled("CUCTOR_COPY_OF(" + names.type() + ", " + object.unmarked->spelling + ");") + "}\n";
  text = macros_.shield(text);
  if (is_baked) return text;

  Registration registration = registration_of(decision, names);
  registration.scope = "::";
  registration.storage = names.storage() + "::cuctor_copy";
  registration.file = copies_.path_literal(object.place.file);
  return text + register_object(registration);
}

}  // namespace cuctor

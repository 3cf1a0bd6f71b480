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

  const std::string symbol =
      decision.is_copy_shared ? "cuctor_copy_" + object.symbol : "cuctor_copy";
  std::string storage =
      alignment > pod.type.alignment ? "alignas(" + std::to_string(alignment) + ") " : "";
  storage += (decision.is_copy_shared ? "CUCTOR_INLINE " : "static ") + keyword_of(object.memory) +
             (is_baked ? " const " : " ") + names.type() + " " + symbol +
             (is_baked ? " =\n    " + pod.text : "") + ";";
  const std::string opening = "namespace " + names.storage() + " {\n";
  std::string text =
      comment_on(decision) + filled("typedef " + pod.type.declaring(names.type()) + ";") +
      (decision.is_copy_shared ? filled("extern \"C\" { " + storage + " }") + opening
                               : opening + filled(storage)) +
      filled("CUCTOR_COPY_OF(" + symbol + ", " + object.unmarked->spelling + ");") + "}\n";
  text = macros_.shield(text);
  if (is_baked) return text;

  Registration registration = registration_of(decision, names);
  registration.scope = "::";
  registration.storage = decision.is_copy_shared ? symbol : names.storage() + "::" + symbol;
  registration.file = copies_.path_literal(object.place.file);
  return text + register_object(registration);
}

}  // namespace cuctor

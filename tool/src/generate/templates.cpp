// Variable templates. A class template, the recipe, takes over the type and the initializer, with
// all their specializations; the variable template itself becomes plain storage.

#include <llvm/Support/FormatVariadic.h>

#include "generate/writer.h"

namespace cuctor {
namespace {

/// `template <...>` with a name for every parameter, so that all can be passed on to the recipe.
std::string header_of(const Declaration& declaration, Editor& editor) {
  std::string header;
  Span rest = declaration.template_header;
  for (const auto& [position, name] : declaration.added_names) {
    header += editor.text({rest.begin, position}) + " " + name + " ";
    rest.begin = position;
  }
  return header + editor.text(rest);
}

}  // namespace

std::string Writer::write_template(const Site& site) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const std::string header = header_of(declaration, editor_);
  const std::string arguments = editor_.text(declarator.template_arguments);
  const Decision* specialization = nullptr;
  bool on_host = false;
  bool on_device = false;
  for (const Decision* decision : variable.decisions) {
    const Object& object = *decision->object;
    // Any instance that is not written out may come from any template of this name.
    if (object.is_explicit_specialization ? object.key != declarator.specialization
                                          : !declarator.specialization.empty()) {
      continue;
    }
    if (object.is_explicit_specialization && declarator.is_definition) specialization = decision;
    on_host |= decision->strategy == Strategy::upload;
    on_device |= decision->strategy == Strategy::device;
  }

  std::string recipe = llvm::formatv(
      "namespace {{ {0} struct {1}{2} {{ {3}\n", header, variable.names.recipe(), arguments,
      spelling.as_typedef({"cuctor_type"}, variable.lead().object->is_const));
  const unsigned line = Spelling::line_of(declarator);
  const std::string statement = construct_statement(
      "cuctor_type", {declarator.form, spelling.initializer(declarator), line}, macros_);
  if (on_host) recipe += init_function("void cuctor_init", line, statement);
  if (on_device) recipe += init_function("__device__ void cuctor_device_init", line, statement);
  recipe += "}; }\n";

  if (declaration.kind == Declaration::Kind::specialization) {
    return within_namespaces(declarator, recipe) +
           (specialization != nullptr ? register_instance(*specialization->object) : "");
  }
  const Memory memory = variable.lead().object->memory;
  const bool is_used_in_place = memory == Memory::managed || memory == Memory::shared;
  const std::string storage = llvm::formatv("::cuctor::{0}<typename {1}{2}::cuctor_type>",
                                            is_used_in_place ? "Storage" : "Instance",
                                            variable.names.recipe(), declaration.own_arguments);
  return recipe + comment_on(variable.lead()) + "#line " +
         std::to_string(declaration.whole.begin.line) + "\n" + header + " " +
         spelling.redeclared_as(macros_.shield(storage, line), declarator) + ";\n";
}

std::string Writer::register_instance(const Object& instance) {
  const Decision* decision = pending_instances_.lookup(&instance);
  if (!pending_instances_.erase(&instance)) return "";
  const std::string arguments = instance.template_arguments.value_or("");
  const std::string recipe =
      instance.scope + variables_[instance.variable].names.recipe() + arguments;

  Registration registration = registration_of(*decision, pool_.take(instance.identifier));
  const bool on_device = decision->strategy == Strategy::device;
  registration.storage = instance.scope + instance.identifier + arguments;
  registration.init = recipe + (on_device ? "::cuctor_device_init" : "::cuctor_init");
  if (on_device && plan_.has_host_code) {
    registration.init = "::cuctor::init_on_device<" + recipe + ">";
  }
  registration.type = recipe + "::cuctor_type";
  registration.scope.clear();
  registration.file = copies_.path_literal(instance.place.file);
  // Its prerequisites must be registered first.
  const std::string text = register_prerequisites(*decision);
  return text + register_object(registration);
}

std::string Writer::register_prerequisites(const Decision& decision) {
  std::string text;
  for (const Object* instance : decision.prerequisites) text += register_instance(*instance);
  return text;
}

}  // namespace cuctor

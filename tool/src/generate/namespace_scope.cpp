// Objects at namespace scope: a POD, a name for it, an init function and a registration.

#include <llvm/Support/FormatVariadic.h>

#include "generate/writer.h"

namespace cuctor {
namespace {

std::string pod_struct(const Names& names) {
  return "struct Pod { CUCTOR_BYTES(" + names.type() + "); };\n" + pod_assertion("Pod");
}

std::string reference_to(const Names& names, const std::string& identifier,
                         const std::string& symbol) {
  return llvm::formatv("CUCTOR_REFERENCE({0}, {1}, {2}::{3});\n", names.type(), identifier,
                       names.storage(), symbol);
}

std::string in_namespace(const Names& names, const std::string& text) {
  return "namespace " + names.storage() + " {\n" + text + "}\n";
}

}  // namespace

std::string Writer::write_global(const Site& site) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Decision& decision = variable.lead();
  const Object& object = *decision.object;
  std::string storage = object.identifier;
  const std::string comment = declarator.is_definition ? comment_on(decision) : "";
  if (!object.needs_accessor()) {
    std::string text = comment + write_referenced_storage(site, storage);
    if (declarator.is_definition) text += write_construction(site, storage);
    return within_namespaces(declarator, text);
  }
  const std::string pod = "cuctor::v1::Storage<" + variable.names.type() + ">";
  const std::string text = comment + spelling.redeclared_as(pod, declarator);
  if (!declarator.is_definition) return text + ";\n";
  // With `extern`, only an initializer makes it a definition.
  return text + (object.memory == Memory::shared ? ";\n" : "{};\n") + pod_assertion(pod) +
         within_namespaces(declarator, write_construction(site, storage));
}

/// Storage with C linkage can have the symbol name that the user's object had, while the name in
/// the user's scope goes to a reference.
std::string Writer::write_referenced_storage(const Site& site, std::string& storage) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Object& object = *variable.lead().object;
  const Names& names = variable.names;
  const bool keeps_symbol = !object.symbol.empty();
  const std::string symbol = keeps_symbol ? object.symbol : object.identifier;
  storage = names.storage() + "::" + symbol;

  std::string linkage;
  if (!declarator.is_definition) {
    linkage = "extern ";
  } else if (object.local || (object.has_internal_linkage && !variable.is_redeclared)) {
    linkage = keeps_symbol ? "CUCTOR_INTERNAL " : "static ";
  } else if (object.is_inline) {
    linkage = "CUCTOR_INLINE ";
  }
  const Decision& decision = variable.lead();
  const bool is_baked = declarator.is_definition && decision.strategy == Strategy::bake;
  std::string pod = spelling.attributes(declarator) + linkage + keyword_of(object.memory) +
                    " Pod " + symbol + (is_baked ? " = cuctor_value;" : ";");
  if (keeps_symbol) pod = "extern \"C\" { " + pod + " }";
  std::string text = declarator.is_definition ? pod_struct(names) : "struct Pod;\n";
  if (is_baked)
    text += "static constexpr Pod cuctor_value = " + byte_initializer(decision.bytes) + ";\n";
  text += pod + "\n";
  if (&declaration != variable.first_declaration) return in_namespace(names, text);

  text = in_namespace(names, text + reference_to(names, object.identifier, symbol));
  if (keeps_symbol && (object.scope != "::" || symbol != object.identifier)) {
    global_names_ += "using " + object.scope + storage + ";\n";
  }
  if (object.local) return text;
  return text + "using " + names.storage() + "::cuctor_name::" + object.identifier + ";\n";
}

std::string Writer::write_construction(const Site& site, const std::string& storage) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Decision& decision = variable.lead();
  if (decision.strategy == Strategy::storage) return "";
  Registration registration = registration_of(decision, variable.names);
  registration.storage = storage;

  std::vector<Substitution> substitutions;
  std::string text = register_prerequisites(decision);
  text += write_arguments(site, substitutions);
  registration.is_parallel &= declarator.form == Declarator::Form::none;
  const std::string statement =
      registration.is_parallel
          ? construct_element_statement(registration.type)
          : construct_statement(registration.type, declarator.form,
                                spelling.initializer(declarator, std::move(substitutions)));
  const unsigned line = Spelling::line_of(declarator);
  if (decision.strategy == Strategy::bake) {
    const std::string& scope = decision.object->scope;
    baked_sites_.push_back({decision.object->key, scope + storage, scope + registration.init});
    return llvm::formatv(
        "{0}{1}static const cuctor::v1::HostCopy {2}(&{3}, {4}::cuctor_value);\n",
        init_function("__attribute__((unused)) void " + registration.init, line, statement),
        decision.is_early ? early_attribute : "", variable.names.object(), storage,
        variable.names.storage());
  }
  const char* space = !registration.on_device ? ""
                      : plan_.has_host_code   ? "__global__ "
                                              : "__device__ ";
  text += init_function(llvm::Twine(space) + "void " + registration.init, line, statement);
  return text + register_object(registration);
}

/// Each value that the host passes to a device constructor is an uploaded object of its own.
std::string Writer::write_arguments(const Site& site, std::vector<Substitution>& substitutions) {
  const Decision& decision = site.variable.lead();
  std::string text;
  for (const HostArgument& argument : decision.arguments) {
    const Names names = pool_.take(site.variable.names.stem + "_argument");
    const std::string expression = editor_.text(argument.span);
    const std::string value = names.storage();
    const std::string line = "#line " + std::to_string(argument.span.begin.line) + "\n";
    std::string statement;
    std::string use = value + ".object()";
    if (argument.is_lvalue) {
      text += llvm::formatv("{0}typedef cuctor::v1::Declared<decltype(({1}))> {2};\n", line,
                            expression, names.type());
      statement = "cuctor::v1::copy_argument(cuctor_at, " + expression + ");";
    } else {
      const std::string evaluate = "cuctor_evaluate_" + names.stem;
      text += llvm::formatv("{0}static auto {1}() {{ return {2}; }\ntypedef decltype({1}()) {3};\n",
                            line, evaluate, expression, names.type());
      statement = construct_statement(names.type(), Declarator::Form::value, evaluate + "()");
      use = llvm::formatv("static_cast<{0}&&>({1})", names.type(), use);
    }
    if (!argument.converted_to.empty())
      use = llvm::formatv("static_cast<{0}>({1})", argument.converted_to, use);
    substitutions.emplace_back(argument.span, use);
    text += "static __device__ cuctor::v1::Storage<" + names.type() + "> " + value + ";\n";
    text += init_function("void " + names.init(), argument.span.begin.line, statement);

    Registration registration{names, names.type(), value, names.init()};
    registration.name = decision.object->name + " (argument)";
    registration.place.line = argument.span.begin.line;
    registration.whole = {argument.layout};
    registration.has_destructor = find_container(registration.whole).has_value();
    registration.text_extent = argument.effects.text_extent;
    text += register_statement(registration);
  }
  return text;
}

}  // namespace cuctor

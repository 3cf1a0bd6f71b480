// Objects at namespace scope: a POD, a name for it, an init function and a registration.

#include <llvm/Support/FormatVariadic.h>

#include "generate/writer.h"

namespace cuctor {
namespace {

std::string pod_struct(const Names& names) {
  return "struct cuctor_pod { CUCTOR_BYTES(" + names.type() + "); };\n" +
         pod_assertion("cuctor_pod");
}

std::string reference_to(const Names& names, const std::string& identifier,
                         const std::string& symbol) {
  return llvm::formatv("CUCTOR_REFERENCE({0}, {1}, {2}::{3});\n", names.type(), identifier,
                       names.storage(), symbol);
}

/// An object whose value depends on the low bits of its address gets the same ones on both sides.
std::string alignment_of(const Object& object) {
  const uint64_t alignment = object.construction.alignment;
  return alignment > object.layout->alignment ? "alignas(" + std::to_string(alignment) + ") " : "";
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
  if (decision.keeps_host_variable()) return comment + write_host_variable(site);
  if (!object.needs_accessor()) {
    std::string text = comment + write_referenced_storage(site, storage);
    if (declarator.is_definition) text += write_construction(site, storage);
    return within_namespaces(declarator, text);
  }
  const std::string pod = "::cuctor::Storage<" + variable.names.type() + ">";
  const std::string text = comment + spelling.redeclared_as(pod, declarator);
  if (!declarator.is_definition) return text + ";\n";
  // With `extern`, only an initializer makes it a definition.
  return text + (object.memory == Memory::shared ? ";\n" : "{};\n") + pod_assertion(pod) +
         within_namespaces(declarator, write_construction(site, storage));
}

/// C++ constructs an `inline` variable once, however many files have it, rewritten or not. So the
/// host keeps the user's variable, and only the device pass names the storage.
std::string Writer::write_host_variable(const Site& site) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Object& object = *variable.lead().object;
  const Names& names = variable.names;
  // Each file must give the storage the same name, and none the variable's own.
  const std::string symbol =
      "cuctor_symbol_" + (object.symbol.empty() ? object.identifier : object.symbol);
  std::string storage = declarator.is_definition ? pod_struct(names) : "struct cuctor_pod;\n";
  storage += llvm::formatv("extern \"C\" {{ {0}{1}{2} {3} cuctor_pod {4}; }\n",
                           alignment_of(object), spelling.attributes(declarator),
                           declarator.is_definition ? "CUCTOR_INLINE" : "extern",
                           keyword_of(object.memory), symbol);
  const bool is_first = &declaration == variable.first_declaration;
  if (is_first) {
    storage += reference_to(names, object.identifier, symbol);
    global_names_ += "using " + object.scope + names.storage() + "::" + symbol + ";\n";
  }
  std::string text = in_namespace(names, storage) + "#ifdef __CUDA_ARCH__\n";
  if (is_first) text += "using " + names.storage() + "::cuctor_name::" + object.identifier + ";\n";
  text +=
      llvm::formatv("#else\n#line {0}\n{1}{2}{3} {4} {5}{6};\n#endif\n",
                    Spelling::line_of(declarator), alignment_of(object),
                    spelling.attributes(declarator), declarator.is_definition ? "inline" : "extern",
                    names.type(), object.identifier, editor_.text(declarator.tail));
  if (declarator.is_definition) {
    Registration registration = registration_of(variable.lead(), names);
    registration.storage = names.storage() + "::" + symbol;
    text += register_prerequisites(variable.lead());
    text += register_object(registration);
  }
  return within_namespaces(declarator, text);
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
  std::string pod = alignment_of(object) + spelling.attributes(declarator) + linkage +
                    keyword_of(object.memory) + " cuctor_pod " + symbol +
                    (is_baked ? " = cuctor_value;" : ";");
  if (keeps_symbol) pod = "extern \"C\" { " + pod + " }";
  std::string text = declarator.is_definition ? pod_struct(names) : "struct cuctor_pod;\n";
  if (is_baked)
    text +=
        "static constexpr cuctor_pod cuctor_value = " + byte_initializer(decision.bytes) + ";\n";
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
  Registration registration = registration_of(decision, variable.names);
  registration.storage = storage;
  if (decision.strategy == Strategy::storage)
    return decision.is_registered() ? register_object(registration) : "";

  std::vector<Substitution> substitutions;
  std::string text = register_prerequisites(decision);
  text += write_arguments(site, substitutions, registration);
  registration.is_parallel &= declarator.form == Declarator::Form::none;
  std::string statement =
      registration.is_parallel
          ? construct_element_statement(registration.type)
          : construct_statement(registration.type, declarator.form,
                                spelling.initializer(declarator, std::move(substitutions)));
  if (!registration.is_parallel)
    statement.insert(0, null_member_statements(*decision.object->layout));
  const unsigned line = Spelling::line_of(declarator);
  if (decision.strategy == Strategy::bake) {
    const std::string& scope = decision.object->scope;
    baked_sites_.push_back({decision.object->key, scope + storage, scope + registration.init});
    return llvm::formatv(
        "{0}{1}static const ::cuctor::HostCopy {2}(&{3}, {4}::cuctor_value);\n",
        init_function("__attribute__((unused)) void " + registration.init, line, statement),
        decision.is_early ? early_attribute : "", variable.names.object(), storage,
        variable.names.storage());
  }
  const char* space = decision.strategy != Strategy::device ? ""
                      : plan_.has_host_code                 ? "__global__ "
                                                            : "__device__ ";
  text += init_function(llvm::Twine(space) + "void " + registration.init, line, statement);
  return text + register_object(registration);
}

/// Each value that the host passes to a device constructor is an uploaded object of its own.
std::string Writer::write_arguments(const Site& site, std::vector<Substitution>& substitutions,
                                    Registration& user) {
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
      text += llvm::formatv("{0}typedef ::cuctor::Declared<decltype(({1}))> {2};\n", line,
                            expression, names.type());
      statement = "::cuctor::copy_argument(cuctor_at, " + expression + ");";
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
    text += "static __device__ ::cuctor::Storage<" + names.type() + "> " + value + ";\n";
    text += init_function("void " + names.init(), argument.span.begin.line, statement);

    Object object{"", "", decision.object->name + " (argument)"};
    object.place.line = argument.span.begin.line;
    object.memory = Memory::device;
    object.layout = argument.layout;
    if (find_container(object.whole())) object.destruction.emplace();
    const Decision upload{&object, Strategy::upload};
    Registration registration = registration_of(upload, names);
    registration.storage = value;
    user.arguments.push_back(registration.host_address());
    text += register_statement(registration);
  }
  return text;
}

}  // namespace cuctor

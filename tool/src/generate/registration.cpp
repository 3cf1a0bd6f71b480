#include "generate/registration.h"

#include <llvm/Support/FormatVariadic.h>

#include "generate/copies.h"

namespace cuctor {
namespace {

/// The calls that describe the object further.
std::string details_of(const Registration& registration, bool is_destroyed, FieldTables& tables) {
  const Decision& decision = *registration.decision;
  const Object& object = registration.object();
  const Sharing& sharing = decision.sharing;
  const std::string& type = registration.type;
  const std::string table =
      decision.has_table() ? tables.name_of(decision.whole(), sharing.is_checked) : "";
  const bool may_have_namesakes = object.is_inline && !object.has_internal_linkage &&
                                  !object.unmarked && object.memory != Memory::managed &&
                                  (!decision.keeps_host_variable() || decision.is_plain);
  const std::pair<bool, std::string> details[] = {
      {decision.keeps_host_variable(), "on_host_at(" + registration.host_address() + ")"},
      {registration.is_parallel, "in_parallel(::cuctor::element_count<" + type + ">)"},
      {is_destroyed,
       llvm::formatv("destroyed_by(::cuctor::destroy_on_{0}<{1}>)",
                     decision.strategy == Strategy::device ? "device" : "host", type)},
      {!table.empty(), "with_fields(" + table + ")"},
      {sharing.is_checked, "checked_for_addresses()"},
      {sharing.is_written_by_kernels, "written_by_kernels()"},
      {sharing.is_written_through, "written_through()"},
      {sharing.is_written_by_constructors, "written_by_constructors()"},
      {object.host.is_used_at_exit && sharing.may_be_ahead, "used_at_exit()"},
      {sharing.is_always_compared, "always_compared()"},
      {sharing.is_reached_by_all, "reached_by_all()"},
      {may_have_namesakes, "defined_inline(" + string_literal(object.symbol) + ")"},
      {object.is_instance_for_all_files(),
       "instantiated(" + registration.storage + ".cuctor_link())"},
      {object.manual, "manual()"},
      {object.no_init && object.host.is_constructed_later, "awaiting_construction()"}};
  std::string text;
  for (const auto& [applies, call] : details) {
    if (applies) text += "." + call;
  }
  return text + registration.inputs;
}

/// C++ constructs and destroys the user's own variable, and does so ahead of time if it can.
/// An unmarked global is described at the end of the file, which would be too late for its readers.
bool is_early(const Decision& decision) {
  if (decision.object->unmarked) return true;
  return decision.is_early && decision.object->memory != Memory::managed &&
         (!decision.keeps_host_variable() || decision.object->is_constant_initialized);
}

bool is_constructed(const Decision& decision) {
  return !decision.keeps_host_variable() && !decision.object->no_init;
}

std::string destruction_statement(const Registration& registration) {
  return filled(llvm::formatv("static const ::cuctor::Destruction<{0}> cuctor_end_{1}{{&{2}};",
                              registration.type, registration.names.stem, registration.storage));
}

}  // namespace

std::string Registration::host_address(const std::string& qualifier) const {
  if (object().unmarked) return qualifier + names.storage() + "::cuctor_original()";
  if (!decision->keeps_host_variable()) return "&" + qualifier + storage;
  return "(const void*)&" + qualifier + object().identifier;
}

Registration registration_of(const Decision& decision, const Names& names) {
  const Object& object = *decision.object;
  Registration registration{&decision, names, names.type(), "", names.init()};
  if (decision.strategy != Strategy::device && object.memory != Memory::managed)
    registration.upload = names.upload();
  registration.scope = object.scope;
  registration.is_parallel =
      decision.strategy == Strategy::device && object.parallel && !object.template_arguments;
  return registration;
}

std::string upload_definition(const Registration& registration) {
  if (registration.upload.empty()) return "";
  return filled("static ::cudaError_t " + registration.upload +
                "(const void* cuctor_from, ::cudaStream_t cuctor_stream) {") +
         filled(
             llvm::formatv("  return ::cudaMemcpyToSymbolAsync({0}, cuctor_from, sizeof({1}), 0, "
                           "::cudaMemcpyHostToDevice, cuctor_stream);",
                           registration.storage, registration.type),
             6) +
         "}\n";
}

std::string register_statement(const Registration& registration, FieldTables& tables) {
  const Decision& decision = *registration.decision;
  const Object& object = registration.object();
  const Names& names = registration.names;
  const bool is_on_device = decision.strategy == Strategy::device;
  const bool is_destroyed = object.destruction && !decision.keeps_host_variable();
  const bool is_destroyed_in_turn =
      is_destroyed && is_early(decision) && !is_on_device && !object.is_instance_for_all_files();

  std::string functions = is_constructed(decision) ? registration.init : "nullptr";
  if (!registration.upload.empty()) functions += ", " + registration.upload;
  std::string text = is_early(decision) ? early_attribute.str() : "";
  text += filled(
      llvm::formatv("static const ::cuctor::Object {0}(::cuctor::built_on_{1}<{2}>(\n"
                    "    {{{3}, {4}, {5}}, ::cuctor::{6}_memory, &{7}, {8}){9});",
                    names.object(), is_on_device ? "device" : "host", registration.type,
                    string_literal(object.name), registration.file, object.place.line,
                    name_of(object.memory), registration.storage, functions,
                    details_of(registration, is_destroyed && !is_destroyed_in_turn, tables)));
  if (is_destroyed_in_turn) text += destruction_statement(registration);
  if (decision.sharing.stays_open) {
    const std::string address = object.is_instance_for_all_files()
                                    ? "__builtin_addressof(" + registration.storage + ".object())"
                                    : registration.host_address();
    text += filled(llvm::formatv("static const ::cuctor::KeptOpen cuctor_open_{0}({1});",
                                 names.stem, address));
  }
  return text;
}

std::string construction_statement(const Registration& registration) {
  const Decision& decision = *registration.decision;
  if (!is_constructed(decision)) return "";
  return (is_early(decision) ? early_attribute.str() : "") +
         filled(llvm::formatv("static const ::cuctor::Construction {0}(&{1}, {2});",
                              registration.names.object(), registration.storage,
                              registration.init)) +
         (registration.object().destruction ? destruction_statement(registration) : "");
}

}  // namespace cuctor

#include "generate/registration.h"

#include <llvm/Support/FormatVariadic.h>

#include "generate/copies.h"
#include "generate/field_table.h"

namespace cuctor {
namespace {

/// The calls that describe the object further.
std::string details_of(const Registration& registration, bool is_destroyed) {
  const Decision& decision = *registration.decision;
  const Object& object = registration.object();
  const Sharing& sharing = decision.sharing;
  const std::string& type = registration.type;
  const std::pair<bool, std::string> details[] = {
      {decision.keeps_host_variable(), "on_host_at(" + registration.host_address() + ")"},
      {registration.is_parallel, "in_parallel(::cuctor::element_count<" + type + ">)"},
      {is_destroyed,
       llvm::formatv("destroyed_by(::cuctor::destroy_on_{0}<{1}>)",
                     decision.strategy == Strategy::device ? "device" : "host", type)},
      {decision.has_table(), "with_fields(" + registration.names.fields() + ")"},
      {sharing.is_checked, "checked_for_addresses()"},
      {sharing.is_written_by_kernels, "written_by_kernels()"},
      {sharing.is_written_by_constructors, "written_by_constructors()"},
      {object.host.is_used_at_exit && sharing.may_be_ahead, "used_at_exit()"},
      {sharing.is_always_compared, "always_compared()"},
      {sharing.is_reached_by_all, "reached_by_all()"},
      {object.manual, "manual()"},
      {object.no_init && object.host.is_constructed_later, "awaiting_construction()"}};
  std::string text;
  for (const auto& [applies, call] : details) {
    if (applies) text += "\n    ." + call;
  }
  return text + registration.inputs;
}

}  // namespace

std::string Registration::host_address(const std::string& qualifier) const {
  if (!decision->keeps_host_variable()) return "&" + qualifier + storage;
  return "(const void*)&" + qualifier + object().identifier;
}

Registration registration_of(const Decision& decision, const Names& names) {
  const Object& object = *decision.object;
  Registration registration{&decision, names, names.type(), "", names.init()};
  registration.scope = object.scope;
  registration.is_parallel =
      decision.strategy == Strategy::device && object.parallel && !object.template_arguments;
  return registration;
}

std::string register_statement(const Registration& registration) {
  const Decision& decision = *registration.decision;
  const Object& object = registration.object();
  const Names& names = registration.names;
  const bool is_on_device = decision.strategy == Strategy::device;
  // C++ constructs and destroys the user's own variable, and does so ahead of time if it can.
  const bool is_own = decision.keeps_host_variable();
  const bool is_early = decision.is_early && object.memory != Memory::managed &&
                        (!is_own || object.is_constant_initialized);
  const bool is_destroyed = object.destruction && !is_own;
  const bool is_destroyed_in_turn = is_destroyed && is_early && !is_on_device;

  std::string text;
  if (decision.has_table()) {
    text +=
        llvm::formatv("CUCTOR_ASSERT_LAYOUT({0}, \"its type\", sizeof({1}) == {2});\n",
                      string_literal(quote(object.name)), registration.type, object.layout->size);
    text += field_table(names.fields(), decision.whole(), decision.sharing.is_checked);
  }
  if (is_early) text += early_attribute;
  text += llvm::formatv(
      "static const ::cuctor::Object {0}(::cuctor::built_on_{1}<{2}>(\n"
      "    {{{3}, {4}, {5}}, ::cuctor::{6}_memory, &{7}, {8}){9});\n",
      names.object(), is_on_device ? "device" : "host", registration.type,
      string_literal(object.name), registration.file, object.place.line, name_of(object.memory),
      registration.storage, is_own || object.no_init ? "nullptr" : registration.init,
      details_of(registration, is_destroyed && !is_destroyed_in_turn));
  if (is_destroyed_in_turn) {
    text += llvm::formatv("static const ::cuctor::Destruction<{0}> cuctor_end_{1}{{&{2}};\n",
                          registration.type, names.stem, registration.storage);
  }
  if (decision.sharing.stays_open) {
    text += llvm::formatv("static const ::cuctor::KeptOpen cuctor_open_{0}({1});\n", names.stem,
                          registration.host_address());
  }
  return text;
}

}  // namespace cuctor

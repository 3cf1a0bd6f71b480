// The part of the Registry that makes one object of those that several files define.

#include <algorithm>

#include "process/registry.h"

namespace cuctor::detail {
namespace {

/// The storage may have been merged with the variable of a plain file or of another binary.
bool has_value_already(const Description& object) {
  const Address storage = address_of(object.storage);
  const auto is_set = [](Byte each) { return each != 0; };
  return ProcessState::get().count_symbols(storage) != 0 ||
         std::any_of(bytes_at(storage), bytes_at(storage + object.size), is_set);
}

}  // namespace

void Registry::join_existing_object(Description& object) const {
  if (object.on_device || object.variable != nullptr) return;
  const auto found = inline_objects_.find(object.inline_symbol);
  const Record* first = found != inline_objects_.end() ? found->second.front() : nullptr;
  if (object.first_instance != nullptr && first != nullptr && !first->object.on_device)
    object.variable = *object.first_instance = pointer_to(first->host.begin);
  if (object.variable != nullptr || has_value_already(object))
    object.construct = object.destroy = nullptr;
}

Address Registry::host_address_of(const volatile void* named) const {
  const auto found = by_storage_.find(pointer_to(address_of(named)));
  return found != by_storage_.end() ? found->second->host.begin : address_of(named);
}

std::size_t Registry::count_namesakes(const Record& record) const {
  const char* name = record.object.inline_symbol;
  if (name == nullptr) return 0;
  const Records& rewritten = inline_objects_.at(name);
  const std::vector<Address> handles = symbols_.named(name);
  return std::count_if(rewritten.begin(), rewritten.end(),
                       [&](const Record* each) { return each->host.begin != record.host.begin; }) +
         std::count_if(handles.begin(), handles.end(), [&](Address handle) {
           return std::none_of(rewritten.begin(), rewritten.end(), [&](const Record* each) {
             return address_of(each->object.storage) == handle;
           });
         });
}

}  // namespace cuctor::detail

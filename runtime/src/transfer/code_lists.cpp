#include "transfer/code_lists.h"

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>

#include "platform/loader.h"

namespace cuctor::detail {

std::optional<DynamicType> DynamicType::of(Address vtable) {
  const auto is_static = [](Address address, std::size_t size) {
    const std::optional<Segment> segment = find_segment(address);
    return address % word_size == 0 && segment && segment->range.reaches(address + size);
  };
  if (!is_static(vtable - 2 * word_size, 2 * word_size)) return std::nullopt;
  const Address type = peek_word(vtable - word_size);
  if (!is_static(type, 2 * word_size) || !find_segment(peek_word(type + word_size)))
    return std::nullopt;
  return DynamicType{static_cast<const std::type_info*>(pointer_to(type)),
                     0 - peek_word(vtable - 2 * word_size)};
}

std::string DynamicType::name() const {
  char* plain_name = abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr);
  std::string name = plain_name != nullptr ? plain_name : type->name();
  std::free(plain_name);
  return name;
}

bool starts_shared_counts(Address word) {
  const std::optional<DynamicType> found = DynamicType::of(word);
  return found && std::strstr(found->type->name(), "_Sp_counted_") != nullptr;
}

std::vector<const Class*> find_classes(const CodeLists& lists, const std::type_info& type,
                                       Unit unit) {
  std::vector<const Class*> found;
  for (const CodeList& list : lists) {
    for (const Class& entry : list.classes) {
      if (*entry.type == type)
        found.insert(list.unit == unit ? found.begin() : found.end(), &entry);
    }
  }
  return found;
}

}  // namespace cuctor::detail

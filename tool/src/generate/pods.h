// The POD structs that stand in for the user's classes. They are made of fundamental types alone,
// so they go in front of the user's code, where no macro, namespace or `#pragma pack` reaches them.
#pragma once

#include <llvm/ADT/StringSet.h>

#include <map>
#include <string>
#include <vector>

#include "model/layout.h"

namespace cuctor {

/// How a type is written in the namespace of the PODs.
struct PodType {
  /// "float", "Vec" or "struct Node*".
  std::string base;
  /// "[2][3]"
  std::string bounds;
  uint64_t alignment = 1;
  /// "struct" or "union", if `base` is the name of a POD.
  llvm::StringRef keyword;
  /// Whether it is the same kind of type as the user's, and does not merely hold its bits.
  bool is_alike = true;

  /// As a template argument, anywhere in the file.
  std::string qualified() const;
  /// The same, with a name in it.
  std::string declaring(const std::string& name) const;
};

struct PodField {
  std::string name;
  uint64_t offset = 0;
  uint64_t size = 0;
  PodType type;
  /// Null for bytes.
  const Layout* layout = nullptr;
  /// The class's own member of this name, if it has one.
  const Layout::Member* member = nullptr;
  std::string comment;
};

struct Pod {
  std::string name;
  /// In order, and with no gap between them.
  std::vector<PodField> fields;
  uint64_t alignment = 1;
};

class Pods {
 public:
  /// Defines the PODs that it needs. Each class gets one.
  PodType type_of(const Layout& type);
  /// For a class or a container.
  const Pod& of(const Layout& type);
  /// The class whose POD serves `type`. A library builds its classes in layers, most of which hold
  /// only the one below.
  static const Layout* without_wrappers(const Layout* type);
  /// Defines a POD that is no class's, and has no padding.
  PodType add_packed(llvm::StringRef name, const std::vector<PodField>& fields);

  /// The classes so far, each after those that it holds.
  const std::vector<const Layout*>& classes() const { return classes_; }
  /// The namespace `cuctor_pod`, or nothing.
  std::string write() const;

 private:
  const std::string& name_of(const Layout& type);
  PodType pointer_to(const Layout& target);
  std::vector<PodField> fields_of_class(const Layout& type);
  std::vector<PodField> fields_of_container(const Layout& type);
  void define(llvm::StringRef keyword, const Pod& pod, const std::string& attributes);

  std::map<const Layout*, Pod> pods_;
  std::map<const Layout*, std::string> names_;
  std::vector<const Layout*> classes_;
  llvm::StringMap<unsigned> taken_;
  std::string text_;
};

/// `size` bytes, as a field.
PodField bytes_field(std::string name, uint64_t offset, uint64_t size);

}  // namespace cuctor

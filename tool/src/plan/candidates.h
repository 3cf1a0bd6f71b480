// Joins what the passes saw into one candidate per object.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "model/findings.h"
#include "plan/plan.h"

namespace cuctor {

struct Candidate {
  /// Null if the host pass does not see the object.
  const Object* on_host = nullptr;
  /// One for each device pass that sees it.
  std::vector<const Object*> on_devices;
  bool is_in_every_pass = false;

  Decision decision;
  bool is_settled = false;
  /// Why the compiler refuses it in some pass, or skips its constructor.
  std::optional<Reason> rejection;
  /// Whether a pointer in constant memory may lead to it.
  bool is_pointed_to = false;
  /// The earlier objects whose construction changes it.
  const Object* written_on_device_by = nullptr;
  const Object* written_on_host_by = nullptr;

  const Object& object() const { return *decision.object; }
  /// What any device pass does with it.
  DeviceAccess device_access() const;
  /// Of the code that the decision has the host run.
  std::vector<const Effects*> host_effects() const;
};

/// All that is written about one variable or variable template.
struct Variable {
  std::vector<Candidate*> instances;
  std::vector<const Declaration*> declarations;
  /// Whether the passes see different text for its declarations.
  bool is_spelled_by_pass = false;
  std::vector<const Use*> uses;
};

class Candidates {
 public:
  Candidates(const Findings& findings, const PlanOptions& options);
  Candidates(const Candidates&) = delete;
  Candidates& operator=(const Candidates&) = delete;

  Candidate* find(llvm::StringRef key) const { return by_key_.lookup(key); }
  Variable& variable(llvm::StringRef name) { return variables_[name]; }
  Variable& variable_of(const Candidate& candidate) {
    return variable(candidate.object().variable);
  }
  const Variable& variable_of(const Candidate& candidate) const {
    return variables_.at(candidate.object().variable);
  }
  /// Each once, in the order of the translation unit.
  llvm::ArrayRef<const Declaration*> declarations() const { return declarations_; }

  bool knows_device_code = false;
  /// The classes whose vtables can be moved in every pass, with the host's layouts.
  std::vector<DynamicClass> classes;
  /// The names of the others that an object may need.
  std::set<std::string> unmovable_classes;

  auto begin() { return all_.begin(); }
  auto end() { return all_.end(); }

 private:
  Candidate& candidate_for(const Object& object);
  void join_classes(const Findings& findings);

  std::deque<Candidate> all_;
  llvm::StringMap<Candidate*> by_key_;
  llvm::StringMap<Variable> variables_;
  std::vector<const Declaration*> declarations_;
};

}  // namespace cuctor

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
  /// Whether a pointer in constant memory may lead to it.
  bool is_pointed_to = false;
  /// Whether an init kernel that runs earlier reads or writes it.
  const Object* read_on_device_by = nullptr;
  const Object* written_on_device_by = nullptr;

  const Object& object() const { return *decision.object; }
  /// Why the compiler refuses it in some pass.
  std::optional<Reason> rejection() const;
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
  explicit Candidates(const Findings& findings);
  Candidates(const Candidates&) = delete;
  Candidates& operator=(const Candidates&) = delete;

  Candidate* find(llvm::StringRef key) const { return by_key_.lookup(key); }
  Variable& variable(llvm::StringRef name) { return variables_[name]; }
  Variable& variable_of(const Candidate& candidate) {
    return variable(candidate.object().variable);
  }
  /// Each once, in the order of the translation unit.
  llvm::ArrayRef<const Declaration*> declarations() const { return declarations_; }

  /// Whether any object is out of the host's reach. Until then, no chain of pointers matters.
  bool has_remote_objects = false;

  auto begin() { return all_.begin(); }
  auto end() { return all_.end(); }

 private:
  Candidate& candidate_for(const Object& object);

  std::deque<Candidate> all_;
  llvm::StringMap<Candidate*> by_key_;
  llvm::StringMap<Variable> variables_;
  std::vector<const Declaration*> declarations_;
};

}  // namespace cuctor

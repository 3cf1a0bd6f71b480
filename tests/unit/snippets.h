// Runs the analysis and the plan on snippets. A parse is slow, so a test's snippets share one file:
// each is in a namespace of its own, and its subject is the object `x`.
#pragma once

#include <string>
#include <vector>

#include "plan/plan.h"

namespace cuctor {

struct Snippet {
  /// A strategy's name, or the start of an error or a warning and a part of its text or notes.
  std::string expected;
  std::string code;
};

/// What became of a snippet. Once any is refused, only refusals and warnings are known.
struct Result {
  /// A strategy's name, or a diagnostic with its notes.
  std::string verdict;
  /// What goes around the host's uses of `x`, in order, as in "write read". "open" stands for an
  /// object that every launch compares.
  std::string announced;
};

std::vector<Result> results_of(const std::vector<Snippet>& snippets,
                               const PlanOptions& options = {});

void expect(const std::vector<Snippet>& snippets, const PlanOptions& options = {});

}  // namespace cuctor

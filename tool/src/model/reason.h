// Why cuctor decides as it does. Reasons are data until they are shown; reasons.def has the words.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "support/diagnostic.h"

namespace cuctor {

struct Reason {
  enum Kind {
#define CUCTOR_REASON(kind, text, way_out) kind,
#include "model/output_reasons.def"
#include "model/reasons.def"
#undef CUCTOR_REASON
  };

  Kind kind = accepted;
  Place place;
  /// Names from the user's program.
  std::string subject;
  std::string other;
  uint64_t number = 0;
  std::shared_ptr<const Reason> cause;

  /// The reason of that `kind` which follows from this one.
  Reason leads_to(Kind consequence) const {
    return {consequence, place, "", "", 0, std::make_shared<Reason>(*this)};
  }
};

std::string describe(const Reason& reason);

/// A message with a note for each cause, and then the ways out.
Diagnostic explain(Diagnostic::Severity severity, const Reason& headline,
                   llvm::ArrayRef<Reason> causes = {});

}  // namespace cuctor

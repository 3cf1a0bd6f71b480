#include "model/reason.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FormatVariadic.h>

namespace cuctor {
namespace {

constexpr struct {
  const char* text;
  llvm::StringRef way_out;
} wording[] = {
#define CUCTOR_REASON(kind, text, way_out) {text, way_out},
#include "model/output_reasons.def"
#include "model/reasons.def"
#undef CUCTOR_REASON
};

}  // namespace

std::string describe(const Reason& reason) {
  const std::string subject = quote(reason.subject);
  return llvm::formatv(/*Validate=*/false, wording[reason.kind].text, subject, quote(reason.other),
                       reason.number, reason.subject.empty() ? "it" : "its member " + subject,
                       reason.cause ? describe(*reason.cause) : "");
}

Diagnostic explain(Diagnostic::Severity severity, const Reason& headline,
                   llvm::ArrayRef<Reason> causes) {
  Diagnostic diagnostic{severity, headline.place, describe(headline)};
  llvm::SetVector<llvm::StringRef> ways_out;
  for (const Reason& cause : causes) {
    diagnostic.notes.push_back({cause.place, describe(cause)});
    ways_out.insert(wording[cause.kind].way_out);
  }
  ways_out.remove("");
  if (ways_out.empty()) ways_out.insert(wording[headline.kind].way_out);
  for (const llvm::StringRef way_out : ways_out) {
    if (!way_out.empty()) diagnostic.notes.push_back({{}, way_out.str()});
  }
  return diagnostic;
}

}  // namespace cuctor

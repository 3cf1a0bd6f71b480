// What nvcc and its host compiler print.
#include <llvm/ADT/StringExtras.h>

#include "toolchain/messages.h"
#include "toolchain/nvcc/nvcc.h"

namespace cuctor {
namespace {

bool is_cured_by_rewriting(llvm::StringRef error) {
  // The third is for an assignment to a __constant__ scalar, the last for an inline object.
  const llvm::StringRef phrases[] = {"dynamic initialization", "cannot be directly",
                                     "must be a modifiable lvalue", "initializer not allowed",
                                     "must have internal linkage when"};
  return llvm::any_of(phrases, [&](llvm::StringRef phrase) { return error.contains(phrase); });
}

bool is_about_host_use(llvm::StringRef error) {
  const llvm::StringRef phrases[] = {"is undefined in device code", "calling a __host__ function",
                                     "calling a constexpr __host__ function", "a host variable",
                                     "a host member"};
  return llvm::any_of(phrases, [&](llvm::StringRef phrase) { return error.contains(phrase); });
}

}  // namespace

Report Nvcc::read_report(llvm::StringRef messages) const {
  Report report;
  report.concerns_objects =
      messages.contains("dynamic initialization") || messages.contains(" in a host function");
  report.is_fatal = messages.contains("fatal");
  for (const llvm::StringRef line : llvm::split(messages, '\n')) {
    std::optional<Diagnostic> error = read_headline(line);
    if (!error || error->severity != Diagnostic::Severity::error) continue;
    llvm::StringRef text = error->text;
    report.concerns_host_use |= is_about_host_use(text);
    if (text.starts_with("dynamic initialization is not supported")) {
      report.refused.push_back(error->place);
    } else if (text.consume_front("static assertion failed with \"")) {
      std::string message = text.rsplit('"').first.str();
      llvm::erase(message, '\\');
      error->text = "static assertion failed: " + message;
      report.other_errors.push_back(*error);
    } else if (!is_cured_by_rewriting(text) && !is_about_host_use(text)) {
      report.other_errors.push_back(*error);
    }
  }
  return report;
}

std::string Nvcc::without_generated_code(llvm::StringRef messages) const {
  return with_users_lines(messages);
}

}  // namespace cuctor

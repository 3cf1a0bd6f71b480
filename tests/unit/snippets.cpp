#include "snippets.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>

#include "analysis/analyze.h"
#include "support/files.h"
#include "toolchain/lookup/lookup.h"

namespace cuctor {
namespace {

constexpr const char* prelude = R"(
#include <cuctor/marks.h>
#include <algorithm>
#include <complex>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <thread>
#include <vector>
#define BOTH __host__ __device__
struct Host { int v; Host(int v = 1) : v(v) {} };
struct Both { int v; BOTH Both(int v = 1) : v(v) {} };
struct Device { int v; __device__ Device(int v = 1) : v(v) {} };
struct Virtual { int v; BOTH Virtual(int v = 1) : v(v) {} BOTH virtual void f() {} };
int elsewhere();
extern "C" int rand() noexcept;
#ifdef __CUDA_ARCH__
#define PASS 1
#else
#define PASS 2
#endif
)";

/// Line numbers tell the snippets apart.
constexpr size_t lines_per_snippet = 100;

std::string describe(const Diagnostic& diagnostic) {
  std::string text = diagnostic.severity == Diagnostic::Severity::error     ? "error: "
                     : diagnostic.severity == Diagnostic::Severity::warning ? "warning: "
                                                                            : "note: ";
  text += diagnostic.text;
  for (const Note& note : diagnostic.notes) text += "; " + note.text;
  return text;
}

llvm::Expected<Findings> analyze_all(const std::vector<Snippet>& snippets) {
  std::string text = prelude;
  for (size_t i = 0; i < snippets.size(); ++i) {
    text += "#line " + std::to_string((i * lines_per_snippet) + 1) + "\nnamespace n" +
            std::to_string(i) + " { " + snippets[i].code + " }\n";
  }
  const ScratchDirectory scratch = llvm::cantFail(ScratchDirectory::create());
  const File file{join_path(scratch.path(), "snippets.cu"), text};
  llvm::cantFail(write_files(file));
  static const AnalysisSetup setup{llvm::cantFail(make_toolchain(NVCC, {})->passes()),
                                   llvm::cantFail(find_resource_directory()), RUNTIME_INCLUDE};
  return analyze(file.path, setup);
}

std::string announced_for(const Decision& decision, const Plan& plan) {
  std::string words = decision.sharing.stays_open ? " open" : "";
  for (const Use* use : plan.uses) {
    if (use->object != decision.object->key) continue;
    if (use->kind == Use::Kind::host_read) words += " read";
    if (use->kind == Use::Kind::host_write) words += " write";
    if (use->kind == Use::Kind::host_keep) words += " keep";
  }
  return llvm::StringRef(words).ltrim().str();
}

}  // namespace

std::vector<Result> results_of(const std::vector<Snippet>& snippets, const PlanOptions& options) {
  std::vector<Result> results(snippets.size());
  const auto at = [&](const Place& place) -> Result& {
    return results.at(place.line / lines_per_snippet);
  };
  auto findings = analyze_all(snippets);
  if (!findings) {
    ADD_FAILURE() << llvm::toString(findings.takeError());
    return results;
  }
  auto plan = make_plan(*findings, options);
  if (plan) {
    for (const Decision& decision : plan->decisions) {
      if (decision.object->identifier != "x") continue;
      at(decision.object->place) = {name_of(decision.strategy).str(),
                                    announced_for(decision, *plan)};
    }
  }
  for (const Diagnostic& diagnostic :
       plan ? plan->warnings : to_failure(plan.takeError()).diagnostics) {
    at(diagnostic.place).verdict = describe(diagnostic);
  }
  return results;
}

void expect(const std::vector<Snippet>& snippets, const PlanOptions& options) {
  const std::vector<Result> results = results_of(snippets, options);
  for (const auto& [snippet, result] : llvm::zip_equal(snippets, results)) {
    const auto [kind, part] = llvm::StringRef(snippet.expected).split(": ");
    const llvm::StringRef actual = result.verdict;
    EXPECT_TRUE(actual.split(": ").first == kind && actual.contains(part))
        << snippet.code << "\n  gives     " << result.verdict << "\n  should be "
        << snippet.expected;
  }
}

}  // namespace cuctor

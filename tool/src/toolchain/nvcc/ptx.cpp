#include "toolchain/nvcc/ptx.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace cuctor {
namespace {

struct PtxFunction {
  /// Names, and for indirect calls registers.
  std::vector<llvm::StringRef> callees;
  /// For each register: whether it is only ever given the address of no function.
  llvm::DenseMap<llvm::StringRef, bool> is_null;
};

llvm::MapVector<llvm::StringRef, PtxFunction> read_functions(llvm::StringRef ptx) {
  llvm::MapVector<llvm::StringRef, PtxFunction> functions;
  llvm::StringRef name;
  bool is_in_call = false;
  for (const llvm::StringRef line : llvm::split(ptx, '\n')) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(line, words, " \t,;()");
    if (words.empty()) continue;
    if (line.starts_with(".")) {
      if (llvm::is_contained(words, ".func") || llvm::is_contained(words, ".entry"))
        name = words.back();
      continue;
    }
    PtxFunction& function = functions[name];
    // The callee is on the line after its instruction.
    if (is_in_call) function.callees.push_back(words[0]);
    is_in_call = words[0].split('.').first == "call";
    if (words.size() < 3 || !words[1].starts_with("%")) continue;
    bool& is_null = function.is_null.try_emplace(words[1], true).first->second;
    is_null &= words[0].starts_with("mov.") && (words[2] == "0" || words[2] == "1");
  }
  return functions;
}

/// The letters that are skipped stand for scopes and qualifiers.
bool is_library_symbol(llvm::StringRef symbol) {
  symbol = symbol.consume_front("_Z") ? symbol.ltrim("ZNKVRO") : "";
  return symbol.starts_with("S") || symbol.starts_with("9__gnu_cxx");
}

}  // namespace

std::vector<std::string> find_null_callers(llvm::StringRef ptx) {
  auto functions = read_functions(ptx);
  llvm::SetVector<llvm::StringRef> reached;
  reached.insert_range(
      llvm::make_filter_range(llvm::make_first_range(functions), is_library_symbol));
  std::vector<std::string> callers;
  for (size_t i = 0; i != reached.size(); ++i) {
    const PtxFunction& function = functions[reached[i]];
    reached.insert_range(function.callees);
    if (llvm::any_of(function.callees,
                     [&](llvm::StringRef callee) { return function.is_null.lookup(callee); }))
      callers.push_back(llvm::demangle(reached[i]));
  }
  return callers;
}

}  // namespace cuctor

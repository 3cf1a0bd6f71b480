// The report of `--list`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

#include "driver/options.h"
#include "plan/plan.h"

namespace cuctor {

struct ListedFile {
  std::string path;
  const Plan* plan;
};

void print_listing(llvm::ArrayRef<ListedFile> files, ListFormat format, llvm::raw_ostream& out);

}  // namespace cuctor

#pragma once

#include "driver/installation.h"
#include "driver/options.h"

namespace cuctor {

/// Prints what `--help`, `--cflags`, `--libs`, `--cmake-dir` or `--clangd` asks for.
llvm::Error answer_query(const Options& options, const Installation& installation);

}  // namespace cuctor

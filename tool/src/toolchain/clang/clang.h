#pragma once

#include "toolchain/clang/command.h"

namespace cuctor {

/// The user's Clang, which need not be the version that cuctor is linked with.
class ClangCuda : public Toolchain {
 public:
  ClangCuda(std::string program, const Arguments& arguments, std::string directory = "");

  const std::string& directory() const override { return command_.directory(); }
  const Request& request() const override { return request_; }
  void replace_source(const std::string& source, const std::string& replacement) override;
  std::string depfile_for(const std::string& source) const override;
  llvm::Expected<Passes> passes() const override;
  Report read_report(llvm::StringRef messages) const override;
  std::string without_generated_code(llvm::StringRef messages) const override;
  Arguments command(const CommandChanges& changes) const override;
  std::vector<Arguments> commands(const CommandChanges& changes,
                                  const std::string& directory) const override;
  llvm::Expected<Arguments> run_program() const override;
  Arguments compile_alone(const std::string& source, const std::string& output) const override;
  Arguments compile_probe(const ProbeFiles& files) const override;
  Arguments link_probe(const ProbeFiles& files) const override;

 private:
  Arguments call(const Arguments& flags, const Arguments& more) const;
  /// The flags that choose the target, its libraries and its tools.
  Arguments setup_flags() const;

  std::string program_;
  /// With any response files unexpanded.
  Arguments arguments_;
  ClangCommand command_;
  Request request_;
};

}  // namespace cuctor

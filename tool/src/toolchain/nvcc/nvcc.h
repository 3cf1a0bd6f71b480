#pragma once

#include "toolchain/nvcc/command.h"

namespace cuctor {

class Nvcc : public Toolchain {
 public:
  Nvcc(std::string program, const Arguments& arguments, std::string directory = "");

  const std::string& directory() const override { return command_.directory(); }
  const Request& request() const override { return request_; }
  void replace_source(const std::string& source, const std::string& replacement) override;
  std::string depfile_for(const std::string& source) const override;
  llvm::Expected<Passes> passes() const override;
  Report read_report(llvm::StringRef messages) const override;
  std::string without_generated_code(llvm::StringRef messages) const override;
  Arguments command(const CommandChanges& changes) const override;
  llvm::Expected<Arguments> run_program() const override;
  Arguments compile_alone(const std::string& source, const std::string& output) const override;
  llvm::Expected<std::vector<std::string>> find_dropped_calls(
      const ProbeFiles& files, const Passes& passes, const Arguments& flags) const override;
  Arguments compile_probe(const ProbeFiles& files) const override;
  Arguments link_probe(const ProbeFiles& files) const override;

 private:
  Arguments call(const Arguments& flags, const Arguments& more) const;
  /// The settings and the shell commands that nvcc would use.
  llvm::Expected<Arguments> dry_run(const Arguments& arguments) const;

  std::string program_;
  /// With any options files unexpanded.
  Arguments arguments_;
  NvccCommand command_;
  Request request_;
};

}  // namespace cuctor

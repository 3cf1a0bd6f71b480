// Has Clang read a file the way nvcc does.
//
// Both of nvcc's passes run the host's preprocessor over the toolkit's own headers, so the same is
// done here, without Clang's CUDA wrappers. Execution and memory spaces become annotations, which
// keeps Clang's own rules about them, which are not nvcc's, out of the way.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "analysis/frontend/setup.h"
#include "analysis/source/unit.h"

namespace cuctor {

/// Makes execution spaces Clang's own attributes, for a file that overloads functions by them.
inline constexpr llvm::StringRef real_marks_flag = "-D__CUCTOR_SIDES__";

/// What is the same for a pass's preamble and for the rest of its file.
struct Reading {
  const Arguments& flags;
  const AnalysisSetup& setup;
};

class Reader {
 public:
  class Client {
   public:
    virtual ~Client() = default;

    virtual clang::TranslationUnitKind kind() const = 0;
    /// Null if it needs none.
    virtual std::unique_ptr<clang::ASTConsumer> make_consumer(
        clang::CompilerInstance& /*compiler*/) {
      return nullptr;
    }
    /// Before the first token of the file.
    virtual void begin(clang::CompilerInstance& /*compiler*/, const Unit& /*unit*/,
                       ClangErrors& /*errors*/) {}
    /// Between the preprocessor and the parser, which gets what is left in `tokens`. Returns false
    /// to stop there.
    virtual bool review(std::vector<clang::Token>& tokens, const Unit& unit) = 0;
    /// After the last token, unless there was a fatal error. `finish` does what a compiler does at
    /// the end of a file, which is to instantiate every template that has been used.
    virtual void end(Unit& unit, llvm::function_ref<void()> finish) = 0;
  };

  Reader(const std::string& path, const Reading& reading,
         llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk);

  const Arguments& command() const { return command_; }
  /// Null if Clang rejects the flags, which `read` reports.
  clang::CompilerInvocation* invocation() const { return invocation_.get(); }

  /// Adds a file that is not on the disk. A null must follow `text`, which is not copied.
  void add_file(llvm::StringRef path, llvm::StringRef text);

  /// Fails on a fatal error.
  llvm::Error read(Client& client);

 private:
  class Action;

  Reading reading_;
  Arguments command_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> in_memory_;
  llvm::IntrusiveRefCntPtr<llvm::vfs::OverlayFileSystem> files_;
  ClangErrors errors_;
  std::shared_ptr<clang::CompilerInvocation> invocation_;
};

}  // namespace cuctor

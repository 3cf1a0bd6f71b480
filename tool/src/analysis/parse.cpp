#include "analysis/parse.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "analysis/input_limits.h"
#include "support/files.h"

namespace cuctor {
namespace {

constexpr llvm::StringRef prelude_path = "/cuctor/prelude.h";
constexpr llvm::StringRef prelude = R"(#pragma clang system_header
#undef __CUDA__
#define __CUCTOR__ 1
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#undef __location__
#define __location__(space) __attribute__((annotate("cuctor." #space)))
#undef __global__
#define __global__ __attribute__((global))
)";

/// Lets the user's files see the host compiler's identity, as they do under nvcc. System headers
/// must go on seeing Clang, or they would use built-ins that it lacks.
class CompilerIdentity : public clang::PPCallbacks {
 public:
  CompilerIdentity(clang::Preprocessor& preprocessor, const Passes& passes)
      : preprocessor_(preprocessor), passes_(passes) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason /*reason*/,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/,
                        clang::SourceLocation location) override {
    const clang::SourceManager& manager = preprocessor_.getSourceManager();
    const bool is_users = !clang::SrcMgr::isSystem(kind) && manager.getFileEntryRefForID(file);
    // The main file is entered before the predefined macros exist.
    if (is_users == shows_host_compiler_ || !preprocessor_.isMacroDefined("__cplusplus")) return;
    shows_host_compiler_ = is_users;
    if (location.isInvalid()) location = manager.getLocForStartOfFile(file);
    for (const auto& [name, value] : passes_.compiler_macros) {
      clang::IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
      clang::MacroInfo*& hidden = hidden_.try_emplace(name, define(value, location)).first->second;
      clang::MacroInfo* shown = std::exchange(hidden, preprocessor_.getMacroInfo(identifier));
      if (shown != nullptr) {
        preprocessor_.appendDefMacroDirective(identifier, shown, location);
      } else if (hidden != nullptr) {
        preprocessor_.appendMacroDirective(identifier,
                                           new (preprocessor_.getPreprocessorAllocator())
                                               clang::UndefMacroDirective(location));
      }
    }
  }

 private:
  clang::MacroInfo* define(llvm::StringRef number, clang::SourceLocation location) {
    if (number.empty() || hidden_.size() == passes_.compiler_macros.size()) return nullptr;
    clang::Token token;
    token.startToken();
    token.setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString(number, token);
    clang::MacroInfo* macro = preprocessor_.AllocateMacroInfo(location);
    macro->setTokens(token, preprocessor_.getPreprocessorAllocator());
    return macro;
  }

  clang::Preprocessor& preprocessor_;
  const Passes& passes_;
  /// The definitions that are not in force. Null stands for undefined.
  std::map<std::string, clang::MacroInfo*> hidden_;
  bool shows_host_compiler_ = false;
};

bool is_cxx_library(llvm::StringRef directory) { return directory.contains("/c++"); }

/// A compiler's own headers: intrinsics and <stddef.h>, which suit no other compiler.
bool is_compiler_private(const std::string& directory) {
  return llvm::sys::fs::exists(join(directory, "stdarg.h")) && !is_cxx_library(directory);
}

Arguments clang_command(const std::string& path, const Arguments& flags,
                        const AnalysisSetup& setup) {
  Arguments command = {"clang++",
                       "-fsyntax-only",
                       "-x",
                       "c++",
                       "-nostdinc",
                       "-resource-dir",
                       setup.resource_directory,
                       "-Wno-everything",
                       "-ferror-limit=0",
                       "-fno-spell-checking",
                       "-fno-caret-diagnostics",
                       "-fconstexpr-steps=2000000",
                       "-fbracket-depth=" + std::to_string(deepest_nesting),
                       "-include",
                       prelude_path.str()};
  llvm::append_range(command, flags);
  // Naming a directory with -isystem overrides its -I, and makes its headers system headers.
  const auto search = [&](const std::string& directory) {
    llvm::append_values(command, "-isystem", directory);
  };
  llvm::for_each(setup.passes.toolkit_directories, search);
  search(setup.runtime_include_directory);
  for (const std::string& directory : setup.passes.default_directories) {
    if (is_compiler_private(directory)) {
      search(join(setup.resource_directory, "include"));
      llvm::append_values(command, "-idirafter", directory);
    } else {
      search(directory);
    }
  }
  llvm::append_values(command, "--", path);
  return command;
}

std::vector<std::string> toolchain_directories(const AnalysisSetup& setup) {
  std::vector<std::string> directories = setup.passes.toolkit_directories;
  llvm::append_values(directories, prelude_path.str(), resolve(setup.resource_directory),
                      resolve(join(setup.runtime_include_directory, "cuctor")));
  llvm::copy_if(setup.passes.default_directories, std::back_inserter(directories),
                [](const std::string& directory) {
                  return is_cxx_library(directory) || is_compiler_private(directory);
                });
  return directories;
}

void accept_launches(clang::CompilerInvocation& invocation) {
  clang::LangOptions& language = invocation.getLangOpts();
  language.CUDA = true;
  language.CUDAHostDeviceConstexpr = false;
  language.GPUAllowDeviceInit = true;
  // To Clang, all but kernels are now host functions. This option lets kernels call them.
  language.HIPStdPar = true;
  // Decides which function a launch's configuration is passed to.
  invocation.getTargetOpts().SDKVersion = llvm::VersionTuple(12);
}

class Action : public clang::ASTFrontendAction {
 public:
  Action(const AnalysisSetup& setup, Sources& sources, Errors& errors,
         llvm::function_ref<void(Unit&)> inspect)
      : setup_(setup), sources_(sources), errors_(errors), inspect_(inspect) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    const SourceMap& map = map_.emplace(preprocessor, sources_, toolchain_directories(setup_));
    Tokens& tokens = tokens_.emplace(preprocessor, map);
    errors_.set_map(map);
    preprocessor.addPPCallbacks(std::make_unique<CompilerIdentity>(preprocessor, setup_.passes));
    clang::ASTFrontendAction::ExecuteAction();
    if (compiler.getDiagnostics().hasFatalErrorOccurred()) return;

    // The analysis asks Sema questions of its own, whose errors are not the user's.
    compiler.getDiagnostics().setSuppressAllDiagnostics(true);
    Unit unit{compiler.getASTContext(), compiler.getSema(), map, tokens, errors_, setup_.passes};
    inspect_(unit);
  }

  const AnalysisSetup& setup_;
  Sources& sources_;
  Errors& errors_;
  llvm::function_ref<void(Unit&)> inspect_;
  std::optional<SourceMap> map_;
  std::optional<Tokens> tokens_;
};

}  // namespace

llvm::Error parse(const std::string& path, const Arguments& flags, const AnalysisSetup& setup,
                  Sources& sources, llvm::function_ref<void(Unit&)> inspect) {
  auto in_memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  in_memory->addFile(prelude_path, 0, llvm::MemoryBuffer::getMemBuffer(prelude));
  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::createPhysicalFileSystem());
  files->pushOverlay(in_memory);

  Errors errors;
  clang::DiagnosticOptions diagnostic_options;
  clang::CreateInvocationOptions options;
  options.VFS = files;
  options.Diags = clang::CompilerInstance::createDiagnostics(*files, diagnostic_options, &errors,
                                                             /*ShouldOwnClient=*/false);
  const Arguments command = clang_command(path, flags, setup);
  const auto argv = llvm::map_to_vector(command, [](const std::string& w) { return w.c_str(); });
  if (std::shared_ptr invocation = clang::createInvocation(argv, options)) {
    accept_launches(*invocation);
    invocation->getFrontendOpts().DisableFree = false;
    Action action(setup, sources, errors, inspect);
    clang::CompilerInstance compiler(invocation);
    compiler.createVirtualFileSystem(files, &errors);
    compiler.createDiagnostics(&errors, /*ShouldOwnClient=*/false);
    compiler.ExecuteAction(action);
  }
  for (const Errors::Error& error : errors.all()) {
    if (error.kind == Errors::Error::Kind::fatal) {
      return llvm::make_error<Failure>(Failure::Kind::syntax, std::vector{error.diagnostic});
    }
  }
  return llvm::Error::success();
}

}  // namespace cuctor

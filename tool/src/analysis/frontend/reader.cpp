#include "analysis/frontend/reader.h"

#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/EnterExpressionEvaluationContext.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include "analysis/frontend/input_limits.h"
#include "analysis/frontend/tail_padding.h"
#include "analysis/rules/large_arrays.h"
#include "analysis/rules/standard_library.h"
#include "support/files.h"
#include "toolchain/host_compiler.h"

namespace cuctor {
namespace {

constexpr llvm::StringRef prelude_path = "/cuctor/prelude.h";
constexpr llvm::StringRef prelude = R"(#pragma clang system_header
#ifdef __NVCC__
#undef __CUDA__
#undef __CLANG_RDC__
#endif
#define __CUCTOR__ 1
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include <crt/host_defines.h>
#undef __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#undef __location__
#define __location__(space) __attribute__((annotate("cuctor." #space)))
#undef __host__
#define __host__ __attribute__((annotate("cuctor.host")))
#undef __device__
#define __device__ __attribute__((annotate("cuctor.device")))
#undef __global__
#define __global__ __attribute__((global))
#ifdef __CUCTOR_SIDES__
#include <cuda_runtime.h>
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((annotate("cuctor.constant"), device))
#endif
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
    if (!preprocessor_.isMacroDefined("__cplusplus")) return;
    show_host_compiler(is_users,
                       location.isValid() ? location : manager.getLocForStartOfFile(file));
  }

  void show_host_compiler(bool shows, clang::SourceLocation location) {
    if (std::exchange(shows_host_compiler_, shows) == shows) return;
    for (const auto& [name, value] : passes_.compiler_macros) {
      clang::IdentifierInfo* identifier = preprocessor_.getIdentifierInfo(name);
      clang::MacroInfo*& hidden = hidden_.try_emplace(name, define(value, location)).first->second;
      clang::MacroInfo* shown = std::exchange(hidden, preprocessor_.getMacroInfo(identifier));
      if (shown != nullptr) {
        preprocessor_.appendDefMacroDirective(identifier, shown, location);
      } else if (hidden != nullptr) {
        void* at = preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>();
        preprocessor_.appendMacroDirective(identifier,
                                           new (at) clang::UndefMacroDirective(location));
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

/// Leaves out the bodies that only the question of purity leads into. A template may call the
/// user's code, and nvcc's verdict depends on whether constructors and destructors are empty.
/// Device code may call the C++ library's.
class BodyFilter : public clang::ASTConsumer {
 public:
  explicit BodyFilter(const std::optional<SourceMap>& map) : map_(map) {}

  bool shouldSkipFunctionBody(clang::Decl* decl) override {
    return map_ && map_->in_toolchain(*decl) && !decl->isTemplated() && !is_in_std(*decl) &&
           !isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(decl) &&
           decl->getParentFunctionOrMethod() == nullptr;
  }

 private:
  const std::optional<SourceMap>& map_;
};

/// They are meant for other compilers. Once there is one, Clang also looks up the place of every
/// warning that it might give, and keeps a record for every file.
void ignore_diagnostic_pragmas(clang::Preprocessor& preprocessor) {
  // Removal goes by the name, and leaks Clang's own handler, which cannot be asked for.
  clang::EmptyPragmaHandler namesake("diagnostic");
  for (const char* compiler : {"GCC", "clang"}) {
    preprocessor.RemovePragmaHandler(compiler, &namesake);
  }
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
                       "-w",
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
  // /usr/include must stay behind the C++ library, whose #include_next looks for it there.
  const auto search_unless_default = [&](const std::string& directory) {
    if (!llvm::is_contained(setup.passes.default_directories, resolve(directory)))
      search(directory);
  };
  llvm::for_each(setup.passes.toolkit_directories, search_unless_default);
  search_unless_default(setup.runtime_include_directory);
  for (const std::string& directory : setup.passes.default_directories) {
    if (is_compiler_private(directory)) {
      search(join_path(setup.resource_directory, "include"));
      llvm::append_values(command, "-idirafter", directory);
    } else {
      search(directory);
    }
  }
  llvm::append_values(command, "--", path);
  return command;
}

std::vector<std::string> toolchain_directories(const AnalysisSetup& setup) {
  std::vector<std::string> directories = setup.passes.toolkit_paths;
  llvm::append_values(directories, prelude_path.str(), resolve(setup.resource_directory),
                      resolve(join_path(setup.runtime_include_directory, "cuctor")));
  llvm::copy_if(setup.passes.default_directories, std::back_inserter(directories),
                [](const std::string& directory) {
                  return is_cxx_library(directory) || is_compiler_private(directory);
                });
  return directories;
}

void accept_launches(clang::CompilerInvocation& invocation, const Reading& reading) {
  const Arguments& flags = reading.flags;
  clang::LangOptions& language = invocation.getLangOpts();
  language.CUDA = true;
  // With real marks, Clang picks among overloads by side as it does when it compiles the pass.
  language.CUDAHostDeviceConstexpr = llvm::is_contained(flags, real_marks_flag);
  language.CUDAIsDevice =
      language.CUDAHostDeviceConstexpr &&
      llvm::any_of(flags, [](llvm::StringRef flag) { return flag.starts_with("__CUDA_ARCH__="); });
  language.GPUAllowDeviceInit = true;
  // To Clang, all but kernels are now host functions. This option lets kernels call them.
  language.HIPStdPar = true;
  // Without it, a kernel could launch no other.
  language.GPURelocatableDeviceCode = reading.setup.passes.is_relocatable;
  // Decides which function a launch's configuration is passed to.
  invocation.getTargetOpts().SDKVersion = llvm::VersionTuple(12);
}

}  // namespace

class Reader::Action : public clang::ASTFrontendAction {
 public:
  Action(Reader& reader, Client& client) : reader_(reader), client_(client) {}

 private:
  clang::TranslationUnitKind getTranslationUnitKind() override { return client_.kind(); }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<BodyFilter>(map_));
    if (reader_.reading_.setup.passes.compiler_macros.at("__clang__").empty())
      consumers.push_back(make_gcc_layout_consumer());
    consumers.push_back(make_large_array_consumer());
    if (auto own = client_.make_consumer(compiler)) consumers.push_back(std::move(own));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  // This is clang::ParseAST, but that it preprocesses first, and pauses at the end of the file.
  void ExecuteAction() override {
    clang::CompilerInstance& compiler = getCompilerInstance();
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    const AnalysisSetup& setup = reader_.reading_.setup;
    SourceMap& map = map_.emplace(preprocessor, toolchain_directories(setup));
    Tokens& tokens = tokens_.emplace(preprocessor, map);
    reader_.errors_.set_map(map);
    auto callbacks = std::make_unique<CompilerIdentity>(preprocessor, setup.passes);
    CompilerIdentity& identity = *callbacks;
    preprocessor.addPPCallbacks(std::move(callbacks));
    ignore_diagnostic_pragmas(preprocessor);

    compiler.createSema(client_.kind(), /*CompletionConsumer=*/nullptr);
    clang::Sema& sema = compiler.getSema();
    clang::Parser parser(preprocessor, sema, /*SkipFunctionBodies=*/!setup.may_bake);
    Unit unit{compiler.getASTContext(), sema,         map,           tokens,
              reader_.errors_,          setup.passes, setup.refusals};
    preprocessor.EnterMainSourceFile();
    client_.begin(compiler, unit, reader_.errors_);
    if (clang::ExternalASTSource* precompiled = compiler.getASTContext().getExternalSource()) {
      precompiled->StartTranslationUnit(&compiler.getASTConsumer());
    }
    std::vector<clang::Token>& text = text_;
    // Sema hears of comments and pragmas, and needs a context even for a warning that is off.
    sema.CurContext = unit.ast.getTranslationUnitDecl();
    preprocessor.LexTokensUntilEOF(&text);
    sema.CurContext = nullptr;
    if (compiler.getDiagnostics().hasFatalErrorOccurred()) return;
    clang::Token& end = text.emplace_back();
    end.startToken();
    end.setKind(clang::tok::eof);
    const clang::SourceManager& manager = compiler.getSourceManager();
    end.setLocation(manager.getLocForEndOfFile(manager.getMainFileID()));
    if (!client_.review(text, unit)) return;
    // The parser may look ahead from the end.
    text.insert(text.end(), 4, text.back());
    preprocessor.EnterTokenStream(text, /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
    parser.Initialize();
    const clang::EnterExpressionEvaluationContext evaluated(
        sema, clang::Sema::ExpressionEvaluationContext::PotentiallyEvaluated);
    while (parser.getCurToken().isNot(clang::tok::eof)) {
      parser.ParseTopLevelDecl();
      compiler.getASTConsumer().HandleTopLevelDecl({});
    }
    if (compiler.getDiagnostics().hasFatalErrorOccurred()) return;

    // A file that continues a precompiled one must find Clang's own macros in force.
    identity.show_host_compiler(false, parser.getCurToken().getLocation());
    client_.end(unit, [&] { parser.ParseTopLevelDecl(); });
  }

  Reader& reader_;
  Client& client_;
  std::optional<SourceMap> map_;
  std::optional<Tokens> tokens_;
  /// What the parser reads.
  std::vector<clang::Token> text_;
};

Reader::Reader(const std::string& path, const Reading& reading,
               llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk)
    : reading_(reading),
      command_(clang_command(path, reading.flags, reading.setup)),
      in_memory_(llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()),
      files_(llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(disk))) {
  files_->pushOverlay(in_memory_);
  add_file(prelude_path, prelude);

  clang::DiagnosticOptions diagnostic_options;
  clang::CreateInvocationOptions options;
  options.Diags = clang::CompilerInstance::createDiagnostics(*files_, diagnostic_options, &errors_,
                                                             /*ShouldOwnClient=*/false);
  // Every directory is given, so the driver's search for a toolchain on the disk would be wasted.
  options.VFS = in_memory_;
  const auto argv = llvm::map_to_vector(command_, [](const std::string& w) { return w.c_str(); });
  invocation_ = clang::createInvocation(argv, options);
  if (!invocation_) return;
  accept_launches(*invocation_, reading);
  invocation_->getFrontendOpts().DisableFree = false;
}

void Reader::add_file(llvm::StringRef path, llvm::StringRef text) {
  in_memory_->addFile(path, 0, llvm::MemoryBuffer::getMemBuffer(text));
}

llvm::Error Reader::read(Client& client) {
  if (invocation_) {
    Action action(*this, client);
    clang::CompilerInstance compiler(invocation_);
    compiler.createVirtualFileSystem(files_, &errors_);
    compiler.createDiagnostics(&errors_, /*ShouldOwnClient=*/false);
    compiler.ExecuteAction(action);
  }
  for (const ClangErrors::Error& error : errors_.all()) {
    if (error.kind == ClangErrors::Error::Kind::fatal) {
      // nvcc gives a second opinion on syntax, which past these limits can take it forever.
      const Failure::Kind kind = error.exceeds_limit ? Failure::Kind::input : Failure::Kind::syntax;
      return llvm::make_error<Failure>(kind, std::vector{error.diagnostic});
    }
  }
  return llvm::Error::success();
}

}  // namespace cuctor

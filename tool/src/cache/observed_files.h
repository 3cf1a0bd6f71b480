// Tells whether the files that some work depended on are still what they were.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <string>

namespace cuctor {

/// Changes whenever the file does. Unlike the time of modification alone, no tool can set it back.
std::string stamp_of(const std::string& path);

/// The real file system, with a note of each path that is asked for. Paths that name nothing count
/// too, as a new header can hide another one, or change the answer of `__has_include`.
class ObservedFiles : public llvm::vfs::ProxyFileSystem {
 public:
  ObservedFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  bool exists(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;

  std::string observations() const;
  static bool still_hold(llvm::StringRef observations);

 private:
  struct Observation {
    std::string stamp;
    /// Of a file so new that another write might fall in the same tick of the file system's clock.
    std::string digest;
  };

  void observe(const std::string& path);

  llvm::StringMap<Observation> observed_;
};

}  // namespace cuctor

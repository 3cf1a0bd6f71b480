#include "cache/observed_files.h"

#include <llvm/Support/FileSystem.h>
#include <sys/stat.h>

#include <ctime>

#include "cache/record.h"

namespace cuctor {
namespace {

/// FAT's, in seconds.
constexpr time_t longest_tick = 2;

bool is_new_file(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         status.st_ctime + longest_tick >= std::time(nullptr);
}

std::string digest_of(const std::string& path) {
  const auto digest = llvm::sys::fs::md5_contents(path);
  return digest ? digest->digest().str().str() : "unreadable";
}

}  // namespace

std::string stamp_of(const std::string& path) {
  struct stat status;
  if (stat(path.c_str(), &status) != 0) return "";
  RecordWriter stamp;
  stamp.add(status.st_mode);
  // Of a directory only the entries matter, and those that were looked for have stamps too.
  if (S_ISDIR(status.st_mode)) return stamp.bytes();
  stamp.add(status.st_ino);
  stamp.add(status.st_size);
  for (const timespec& time : {status.st_mtim, status.st_ctim}) {
    stamp.add(time.tv_sec);
    stamp.add(time.tv_nsec);
  }
  return stamp.bytes();
}

// Each note is taken before the file is read, so a write in between makes it out of date.
void ObservedFiles::observe(const std::string& path) {
  const auto [entry, is_first] = observed_.try_emplace(path);
  if (!is_first) return;
  Observation& observation = entry->second;
  observation.stamp = stamp_of(path);
  if (!observation.stamp.empty() && is_new_file(path)) observation.digest = digest_of(path);
}

llvm::ErrorOr<llvm::vfs::Status> ObservedFiles::status(const llvm::Twine& path) {
  observe(path.str());
  return ProxyFileSystem::status(path);
}

bool ObservedFiles::exists(const llvm::Twine& path) {
  observe(path.str());
  return ProxyFileSystem::exists(path);
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> ObservedFiles::openFileForRead(
    const llvm::Twine& path) {
  observe(path.str());
  return ProxyFileSystem::openFileForRead(path);
}

std::string ObservedFiles::observations() const {
  RecordWriter record;
  for (const auto& [path, observation] : observed_) {
    record.add(path);
    record.add(observation.stamp);
    record.add(observation.digest);
  }
  return record.bytes();
}

bool ObservedFiles::still_hold(llvm::StringRef observations) {
  for (RecordReader record(observations); !record.rest().empty();) {
    const std::string path = record.text().str();
    if (record.text() != stamp_of(path)) return false;
    const llvm::StringRef digest = record.text();
    if (!digest.empty() && digest != digest_of(path)) return false;
  }
  return true;
}

}  // namespace cuctor

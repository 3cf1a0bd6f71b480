#include "cache/cache.h"

#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>

#include "cache/observed_files.h"
#include "support/diagnostic.h"
#include "support/files.h"

namespace cuctor {
namespace {

namespace fs = llvm::sys::fs;

constexpr uint32_t default_mebibytes = 1024;
constexpr uint64_t most_entries = 4096;
/// llvm::pruneCache removes files with this prefix, and no others.
constexpr const char* prefix = "llvmcache-";

uint64_t padding_after(llvm::StringRef part) { return 8 - part.size() % 8; }

std::string chosen_directory() {
  std::string chosen = llvm::sys::Process::GetEnv("CUCTOR_CACHE_DIR").value_or("");
  if (!chosen.empty()) return chosen;
  llvm::SmallString<128> caches;
  const bool is_known =
      llvm::sys::path::cache_directory(caches) && llvm::sys::path::is_absolute(caches);
  return is_known ? join_path(caches.str(), "cuctor") : "";
}

/// An entry is the number of its parts, their sizes and checksums, and then the parts.
llvm::SmallVector<char, 0> encode_entry(llvm::ArrayRef<llvm::StringRef> parts) {
  RecordWriter header;
  header.add(parts.size());
  for (const llvm::StringRef part : parts) {
    header.add(part.size());
    header.add(llvm::xxh3_64bits(part));
  }
  llvm::SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream out(bytes);
  out << llvm::StringRef(header.bytes());
  for (const llvm::StringRef part : parts) (out << part).write_zeros(padding_after(part));
  return bytes;
}

bool write_all(int descriptor, llvm::StringRef bytes) {
  llvm::raw_fd_ostream out(descriptor, /*shouldClose=*/false, /*unbuffered=*/true);
  out << bytes;
  const bool is_written = !out.has_error();
  out.clear_error();
  return is_written;
}

/// Empty if the entry is damaged.
std::vector<llvm::StringRef> read_entry(llvm::StringRef bytes) {
  RecordReader header(bytes);
  const uint64_t count = header.number();
  if (count > bytes.size()) return {};
  llvm::StringRef rest = header.rest().substr(count * 2 * sizeof(uint64_t));
  std::vector<llvm::StringRef> parts;
  while (parts.size() != count) {
    const uint64_t size = header.number();
    if (size >= rest.size() || rest[size] != '\0') return {};
    const llvm::StringRef part = parts.emplace_back(rest.take_front(size));
    if (header.number() != llvm::xxh3_64bits(part)) return {};
    rest = rest.substr(size + padding_after(part));
  }
  return parts;
}

}  // namespace

llvm::Expected<Cache> Cache::from_environment() {
  uint32_t mebibytes = default_mebibytes;
  const std::string size = llvm::sys::Process::GetEnv("CUCTOR_CACHE_SIZE").value_or("");
  if (!size.empty() && !llvm::to_integer(size, mebibytes, 10)) {
    return input_error("CUCTOR_CACHE_SIZE is " + quote(size) + ", which is not a size",
                       "give a number of MiB, or 0 to turn the cache off");
  }
  Cache cache;
  const std::string directory = chosen_directory();
  // TempFile would replace each '%' in the path.
  if (mebibytes != 0 && !directory.empty() && !llvm::StringRef(directory).contains('%') &&
      !fs::create_directories(directory, /*IgnoreExisting=*/true, fs::owner_all) &&
      fs::is_directory(directory) && fs::can_write(directory)) {
    cache.directory_ = directory;
    cache.most_bytes_ = uint64_t{mebibytes} << 20;
  }
  return cache;
}

std::string Cache::path_for(const RecordWriter& key) const {
  llvm::BLAKE3 hasher;
  hasher.update(stamp_of("/proc/self/exe"));
  hasher.update(key.bytes());
  return join_path(directory_, prefix + llvm::toHex(hasher.final<20>(), /*LowerCase=*/true));
}

std::optional<Cache::Entry> Cache::load(const RecordWriter& key) const {
  if (!is_on()) return std::nullopt;
  const std::string path = path_for(key);
  auto memory = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
  if (!memory) return std::nullopt;
  std::vector<llvm::StringRef> parts = read_entry((*memory)->getBuffer());
  if (parts.empty()) return std::nullopt;
  // Pruning goes by the time of access, which many file systems do not keep by themselves.
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return Entry{std::move(parts), std::move(*memory)};
}

Cache::Entry Cache::store(const RecordWriter& key, llvm::ArrayRef<llvm::StringRef> parts) const {
  auto memory = std::make_unique<llvm::SmallVectorMemoryBuffer>(encode_entry(parts),
                                                                /*RequiresNullTerminator=*/false);
  if (is_on()) write(key, memory->getBuffer());
  return {read_entry(memory->getBuffer()), std::move(memory)};
}

void Cache::write(const RecordWriter& key, llvm::StringRef bytes) const {
  // With this name, what a kill leaves behind is pruned like any entry.
  auto temporary =
      fs::TempFile::create(join_path(directory_, std::string(prefix) + "%%%%%%%%.tmp"));
  if (!temporary) return llvm::consumeError(temporary.takeError());
  llvm::consumeError(write_all(temporary->FD, bytes) ? temporary->keep(path_for(key))
                                                     : temporary->discard());
  llvm::CachePruningPolicy policy;
  policy.Interval = std::chrono::seconds(0);
  policy.MaxSizeBytes = most_bytes_;
  policy.MaxSizeFiles = most_entries;
  llvm::pruneCache(directory_, policy);
}

}  // namespace cuctor

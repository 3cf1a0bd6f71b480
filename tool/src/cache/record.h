// The encoding of cache keys and entries: a sequence of numbers and strings, with no schema.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace cuctor {

class RecordWriter {
 public:
  void add(uint64_t number) {
    std::array<char, sizeof number> encoded;
    llvm::support::endian::write64le(encoded.data(), number);
    bytes_.append(encoded.data(), encoded.size());
  }
  void add(llvm::StringRef text) {
    add(text.size());
    bytes_ += text;
  }
  template <class Range>
  void add_all(const Range& values) {
    add(values.size());
    for (const auto& value : values) add(value);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Reads values in the order in which they were added. Past the end they are zero or empty.
class RecordReader {
 public:
  explicit RecordReader(llvm::StringRef bytes) : rest_(bytes) {}

  uint64_t number() {
    const llvm::StringRef encoded = take(sizeof(uint64_t));
    return encoded.size() == sizeof(uint64_t) ? llvm::support::endian::read64le(encoded.data()) : 0;
  }
  llvm::StringRef text() { return take(number()); }
  std::vector<llvm::StringRef> texts() {
    std::vector<llvm::StringRef> all(number());
    for (llvm::StringRef& each : all) each = text();
    return all;
  }
  llvm::StringRef rest() const { return rest_; }

 private:
  llvm::StringRef take(size_t size) {
    const llvm::StringRef taken = rest_.take_front(size);
    rest_ = rest_.substr(size);
    return taken;
  }

  llvm::StringRef rest_;
};

}  // namespace cuctor

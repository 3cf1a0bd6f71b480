#include "command_line.h"

#include <algorithm>
#include <fstream>

namespace cuctor::link {
namespace {

/// The response files of both compilers have a word on each line.
void read_words(const std::string& file, char separator, std::vector<std::string>& words) {
  std::ifstream stream(file);
  for (std::string word; std::getline(stream, word, separator);) {
    if (separator == '\n') word.erase(std::remove(word.begin(), word.end(), '\\'), word.end());
    words.push_back(word);
    if (separator == '\0' && word[0] == '@') read_words(word.substr(1), '\n', words);
  }
}

}  // namespace

std::vector<std::string> read_command_line() {
  std::vector<std::string> words;
  read_words("/proc/self/cmdline", '\0', words);
  return words;
}

}  // namespace cuctor::link

#include "model/object.h"

#include <llvm/Support/ErrorHandling.h>

namespace cuctor {

llvm::StringRef name_of(Memory memory) {
  switch (memory) {
    case Memory::constant:
      return "constant";
    case Memory::device:
      return "device";
    case Memory::managed:
      return "managed";
    case Memory::shared:
      return "shared";
  }
  llvm_unreachable("unknown memory space");
}

}  // namespace cuctor

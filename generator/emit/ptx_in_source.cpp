#include "generator/emit/ptx_in_source.h"

#include <fmt/format.h>

namespace warpdiff {

std::string source_holding_ptx(std::string_view ptx) {
  const std::string_view body = ptx.substr(ptx.find(kPtxHeadEnd) + kPtxHeadEnd.size());
  return fmt::format("{}{}{}\n", kBeforeHeldPtx, body, kAfterHeldPtx);
}

}  // namespace warpdiff

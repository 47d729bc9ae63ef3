#pragma once

#include <fmt/format.h>

#include <span>
#include <string>
#include <string_view>

namespace warpdiff {

// A .wd program whose outputs stay zero, so that the fake GPU, which executes nothing, gets it right. A fake's script
// finds the mark in its source and cubin (`marker=`) and in its inputs (`input=`).
inline std::string quiet_program(std::string_view mark = "plain") {
  const std::span letters(reinterpret_cast<const uint8_t*>(mark.data()), mark.size());
  return fmt::format(R"(warpdiff 1
launch blocks(2) threads(32)
row const u32 in[1] = seed 1
row u32 out[1]
buffer const u8 text[{1}] = {{{2}}}
host_constant u32 {0}[1] = {{0}}
kernel {{
  out[0] = and.u32(add.u32(in[0], cvt.u32.u8(text[0])), {0}[0])
}}
)",
                     mark, mark.size(), fmt::join(letters, ", "));
}

}  // namespace warpdiff

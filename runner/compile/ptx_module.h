#pragma once

#include <string>
#include <string_view>
#include <vector>

// PTX as NVVM lays it out, cut into its functions and what lies between them.
namespace warpdiff {

struct PtxPart {
  std::string_view name = {};  // Of the function that it declares or defines; otherwise empty.
  std::string_view head = {};  // All of it, unless it has a body.
  std::string_view body = {};  // Without its braces.
  bool has_body = false;

  [[nodiscard]] bool is_kernel() const { return has_body && head.find(".entry ") != std::string_view::npos; }
};

std::vector<PtxPart> ptx_parts(std::string_view ptx);

bool is_ptx_name_part(char letter);

}  // namespace warpdiff

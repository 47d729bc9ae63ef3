#include "runner/compile/ptx_module.h"

#include <algorithm>

#include "generator/ir/names.h"

namespace warpdiff {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

// Where the next line starts that opens a function's head.
size_t next_head(std::string_view ptx, size_t from) {
  for (size_t line = from; (line = ptx.find("\n.", line)) != kNotFound;) {
    ++line;
    const std::string_view text = ptx.substr(line, ptx.find('\n', line) - line);
    if (text.find(".entry ") != kNotFound || text.find(".func ") != kNotFound) return line;
  }
  return ptx.size();
}

std::string_view name_in_head(std::string_view head) {
  head = head.substr(0, head.find('\n'));
  head = head.substr(0, head.find_last_not_of("(); ") + 1);
  return head.substr(head.rfind(' ') + 1);
}

// Inline PTX has braces of its own, at the start of a line too.
size_t closing_brace(std::string_view ptx, size_t open) {
  int depth = 0;
  for (size_t at = open; (at = ptx.find_first_of("{}/", at)) != kNotFound; ++at) {
    if (ptx.substr(at).starts_with("//")) at = std::min(ptx.find('\n', at), ptx.size() - 1);
    if (ptx[at] == '{') ++depth;
    if (ptx[at] == '}' && --depth == 0) return at;
  }
  return ptx.size();
}

}  // namespace

bool is_ptx_name_part(char letter) { return is_name_part(letter) || letter == '$' || letter == '%'; }

std::vector<PtxPart> ptx_parts(std::string_view ptx) {
  std::vector<PtxPart> parts;
  for (size_t at = 0; at < ptx.size();) {
    const size_t start = next_head(ptx, at);
    parts.push_back({.head = ptx.substr(at, start - at)});
    const size_t end = ptx.find_first_of(";{", start);
    if (end == kNotFound) break;
    PtxPart& function = parts.emplace_back(PtxPart{name_in_head(ptx.substr(start))});
    function.has_body = ptx[end] == '{';
    function.head = ptx.substr(start, end - start + (function.has_body ? 0 : 1));
    at = (function.has_body ? closing_brace(ptx, end) : end) + 1;
    if (function.has_body) function.body = ptx.substr(end + 1, at - end - 2);
  }
  return parts;
}

}  // namespace warpdiff

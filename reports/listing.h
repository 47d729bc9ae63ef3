#pragma once

#include <string>
#include <string_view>

namespace warpdiff {

// What one build made of a kernel. Either part may be missing.
struct Listing {
  std::string build;
  std::string ptx;
  std::string sass;
  bool is_cured = false;  // The kernel has its workaround.

  [[nodiscard]] std::string label() const { return is_cured ? build + " with the workaround" : build; }
};

// The part in which a fault of that stage shows. The PTX of a ptxas bug is right.
std::string Listing::*telling_code(std::string_view stage, const Listing& failing, const Listing& passing);

// The same without comments, debug information and padding, which are most of a -G build's listing.
Listing tidied(const Listing& listing);

// Takes the first line, without its line end, off the text.
std::string_view take_line(std::string_view& text);

}  // namespace warpdiff

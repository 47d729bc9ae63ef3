#pragma once

#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace warpdiff {

inline std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// Between them they hold every construct, under awkward names. Each is exactly as print writes it.
inline std::vector<std::string> sample_texts() {
  return {contents_of("generator/text/testdata/control.wd"),  contents_of("generator/text/testdata/data.wd"),
          contents_of("generator/text/testdata/children.wd"), contents_of("generator/text/testdata/intrinsics.wd"),
          contents_of("generator/text/testdata/spelled.wd"),  contents_of("generator/text/testdata/near.wd"),
          contents_of("generator/text/testdata/halves.wd")};
}

}  // namespace warpdiff

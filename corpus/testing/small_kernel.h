#pragma once

#include <string>

#include "generator/text/text.h"

namespace warpdiff {

// A program around the text of a kernel's body, with u32 rows in[4] and out[2].
inline Program small_kernel(const std::string& body, const std::string& declarations = "") {
  return parse("warpdiff 1\nlaunch blocks(2) threads(64)\nrow const u32 in[4] = seed 1\nrow u32 out[2]\n" +
                   declarations + "\nkernel {\n" + body + "\n}\n",
               "small_kernel");
}

}  // namespace warpdiff

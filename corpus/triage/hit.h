#pragma once

#include <string>

#include "corpus/record/case.h"
#include "corpus/reduce/reduce.h"

namespace warpdiff {

// A defined program on which a build failed, not yet examined.
struct Hit {
  Specimen specimen;
  Failure failure;
  std::string origin;
  double seconds = 0;  // Into the campaign.
  Neighbours neighbours = {};
  std::optional<Program> whole = {};  // What was generated, if the specimen is a slice of it.
};

}  // namespace warpdiff

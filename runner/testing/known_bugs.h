#pragma once

#include "corpus/store/stored_record.h"
#include "corpus/triage/knowledge.h"
#include "runner/harness/harness.h"

namespace warpdiff {

// Keeps a program from the catalogue's bugs, as `--known builtin` does.
inline PatternSet catalogued_patterns(const Testbed& testbed) {
  return knowledge_in(testbed.setting(), {catalogued_bugs().begin(), catalogued_bugs().end()}).to_avoid;
}

}  // namespace warpdiff

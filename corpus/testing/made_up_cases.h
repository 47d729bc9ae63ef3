#pragma once

#include "corpus/record/bug.h"
#include "corpus/testing/small_kernel.h"

namespace warpdiff {

// A case whose id is `id`, and whose kernel no case of another id has.
inline CaseRef made_up_case(const std::string& id, Verdict verdict = Verdict::kMismatch) {
  const std::string number = std::to_string(std::hash<std::string>()(id) % 1'000'000'007);
  return seal({.program = small_kernel("out[0] = " + number + ":u32"), .failure = {{verdict}, "O3"}, .id = id});
}

inline Setting on_toolkit(const std::string& toolkit, int arch = 90) { return {toolkit, arch, "H100", "580"}; }

// The ids of each bug's cases, such as "a b".
inline std::vector<std::string> groups_in(const Ledger& ledger) {
  std::vector<std::string> groups;
  for (const Bug& bug : bugs_in(ledger)) {
    std::string& ids = groups.emplace_back();
    for (const auto& [id, one] : bug.cases()) ids += (ids.empty() ? "" : " ") + id;
  }
  return groups;
}

}  // namespace warpdiff

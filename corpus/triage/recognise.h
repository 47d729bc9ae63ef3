#pragma once

#include <optional>
#include <string>
#include <vector>

#include "corpus/triage/backend.h"
#include "corpus/triage/hit.h"
#include "corpus/triage/knowledge.h"

namespace warpdiff {

// One right launch is no cure, as the bug may show only in some.
int tries_to_be_cured(const Failure& failure);

// The known bugs that account for the whole hit, if that takes no reduction; otherwise nothing.
std::optional<std::vector<std::string>> recognise(const Hit& hit, const Knowledge& knowledge,
                                                  const TriageBackend& backend);

// For a hit that all the known workarounds together cure: the bugs whose own workaround it cannot do without.
std::vector<std::string> bugs_to_blame(const Hit& hit, const Knowledge& knowledge, const TriageBackend& backend);

}  // namespace warpdiff

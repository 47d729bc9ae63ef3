#pragma once

#include <optional>
#include <string>

#include "corpus/triage/backend.h"
#include "corpus/triage/catalog.h"

namespace warpdiff {

struct Kin {
  std::string id;
  std::string reason;
};

// The known bug of which a fresh finding, whose id is set, is another form. Takes a compile or two at most.
std::optional<Kin> find_kin(const Finding& finding, const Knowledge& knowledge, const TriageBackend& backend);

// Reduction has had to stop short of the known forms. If the program gets to one once it may, it is only a disguise.
std::optional<Kin> find_kin_by_reducing(const Finding& finding, const Knowledge& knowledge,
                                        const TriageBackend& backend);

}  // namespace warpdiff

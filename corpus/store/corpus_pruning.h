#pragma once

#include <filesystem>
#include <stop_token>

namespace warpdiff {

// Whether the corpus is large, and twice the size that its last pruning left.
bool is_pruning_due(const std::filesystem::path& campaign);

// Drops each program whose features later passing programs all have, and compresses the files of earlier releases.
// Only a later program stands in for an earlier one, so no feature is lost if several prune at once, or one is killed.
void prune_corpus(const std::filesystem::path& campaign, const std::stop_token& stop = {});

}  // namespace warpdiff

#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "corpus/store/finding_folder.h"
#include "generator/gen/generate.h"

namespace warpdiff {

struct ProgramTarget {
  Program program;
  Neighbours neighbours = {};
  std::optional<Announcement> finding = {};
  std::vector<CaseRef> cases = {};  // Of the finding's bug, as is the next.
  Mark status = {};
};

struct KernelFileTarget {
  std::filesystem::path file;
};

using ReplayTarget = std::variant<ProgramTarget, KernelFileTarget>;

std::optional<uint64_t> as_seed(const std::string& word);

// The words with each campaign or other folder replaced by the targets in it. InputError if one holds none.
std::vector<std::string> expand_targets(const std::vector<std::string>& words);

// A seed number, a finding's folder, a .wd file or a .cu file. Throws InputError.
ReplayTarget load_target(const std::string& word, const GenerationOptions& generation);

}  // namespace warpdiff

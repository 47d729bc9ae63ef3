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

// A user's .cu or .ptx file.
struct FileTarget {
  std::filesystem::path file;
};

using ReplayTarget = std::variant<ProgramTarget, FileTarget>;

std::optional<uint64_t> as_seed(const std::string& word);

bool is_user_file(const std::filesystem::path& path);

// The words with each campaign or other folder replaced by the targets in it. InputError if one holds none.
std::vector<std::string> expand_targets(const std::vector<std::string>& words);

// A seed number, a finding's folder, or a .wd, .cu or .ptx file. Throws InputError.
ReplayTarget load_target(const std::string& word, const GenerationOptions& generation);

}  // namespace warpdiff

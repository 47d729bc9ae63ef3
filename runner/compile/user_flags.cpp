#include "runner/compile/user_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>

#include "generator/input_error.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

enum Trait : uint8_t {
  kTakesValue = 1,
  kNamesPath = 2,
  kHostOnly = 4,
  kPartOfBuild = 8,
  kOurs = 16,  // Chooses the build, or what is made and where.
};

struct FlagRow {
  std::string_view name;
  std::string_view long_name;
  int traits;
};

constexpr auto kFlagRows = std::to_array<FlagRow>({
    {"-I", "--include-path", kTakesValue | kNamesPath},
    {"-isystem", "--system-include", kTakesValue | kNamesPath},
    {"-include", "--pre-include", kTakesValue | kNamesPath},
    {"-L", "--library-path", kTakesValue | kNamesPath | kHostOnly},
    {"-optf", "--options-file", kTakesValue | kNamesPath},
    {"-ccbin", "--compiler-bindir", kTakesValue | kNamesPath | kHostOnly},
    {"-D", "--define-macro", kTakesValue},
    {"-U", "--undefine-macro", kTakesValue},
    {"-fmad", "--fmad", kTakesValue | kPartOfBuild},
    {"-rdc", "--relocatable-device-code", kTakesValue | kPartOfBuild},
    {"-maxrregcount", "--maxrregcount", kTakesValue | kPartOfBuild},
    {"-use_fast_math", "--use_fast_math", 0},
    {"-arch", "--gpu-architecture", kTakesValue},
    {"-gencode", "--generate-code", kTakesValue | kHostOnly},
    {"-Xptxas", "--ptxas-options", kTakesValue},
    {"-Xcicc", "", kTakesValue},
    {"-Xcudafe", "", kTakesValue},
    {"-Xcompiler", "--compiler-options", kTakesValue | kHostOnly},
    {"-Xlinker", "--linker-options", kTakesValue | kHostOnly},
    {"-Xnvlink", "--nvlink-options", kTakesValue | kHostOnly},
    {"-lineinfo", "--generate-line-info", 0},
    {"-l", "--library", kTakesValue | kHostOnly},
    {"-O", "--optimize", kTakesValue | kHostOnly},
    {"-Ofc", "--Ofast-compile", kOurs},
    {"-g", "--debug", kHostOnly},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", kHostOnly},
    {"-extended-lambda", "--extended-lambda", kHostOnly},
    {"-expt-extended-lambda", "--expt-extended-lambda", kHostOnly},
    {"-G", "--device-debug", kOurs},
    {"-o", "--output-file", kOurs},
    {"-odir", "--output-directory", kOurs},
    {"-c", "--compile", kOurs},
    {"-dc", "--device-c", kOurs},
    {"-E", "--preprocess", kOurs},
    {"-ptx", "--ptx", kOurs},
    {"-cubin", "--cubin", kOurs},
    {"-lib", "--lib", kOurs},
    {"-link", "--link", kOurs},
    {"-run", "--run", kOurs},
});

const FlagRow* row_named(std::string_view name) {
  const auto row = std::ranges::find_if(
      kFlagRows, [&](const FlagRow& one) { return !name.empty() && (one.name == name || one.long_name == name); });
  return row == kFlagRows.end() ? nullptr : &*row;
}

bool has_trait(std::string_view name, Trait trait) {
  const FlagRow* row = row_named(name);
  return row != nullptr && (row->traits & trait) != 0;
}

// The value of a one-letter flag needs no "=".
UserFlag split_flag(const std::string& word) {
  const size_t equals = std::min(word.find('='), word.size());
  UserFlag flag = {word.substr(0, equals), word.substr(std::min(equals + 1, word.size()))};
  if (const FlagRow* row = row_named(flag.name)) return {std::string(row->name), flag.value};
  return has_trait(word.substr(0, 2), kTakesValue) ? UserFlag{word.substr(0, 2), word.substr(2)} : flag;
}

UserFlag::Kind kind_of_file(const fs::path& file) {
  const auto is_among = [&](std::initializer_list<const char*> endings) {
    return std::ranges::count(endings, file.extension()) > 0;
  };
  if (is_among({".cu", ".cpp", ".cxx", ".cc", ".c"})) return UserFlag::Kind::kSource;
  return is_among({".o", ".a", ".so"}) ? UserFlag::Kind::kObject : UserFlag::Kind::kPlain;
}

void add_bare_word(UserFlags& flags, const std::string& word) {
  if (const UserFlag::Kind kind = kind_of_file(word); kind != UserFlag::Kind::kPlain) {
    flags.push_back({"", fs::absolute(word), kind});
  } else if (!flags.empty() && flags.back().value.empty() && row_named(flags.back().name) == nullptr) {
    flags.back().value = word;
  } else {
    throw InputError(fmt::format("\"{}\" is not a compiler flag, a source file or a library", word));
  }
}

}  // namespace

std::string UserFlag::word() const {
  const bool is_attached = name.size() <= 2 && (name.empty() || has_trait(name, kTakesValue));
  return is_attached || value.empty() ? name + value : name + "=" + value;
}

UserFlags parse_user_flags(std::span<const std::string> words) {
  UserFlags flags;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      add_bare_word(flags, *word);
      continue;
    }
    UserFlag& flag = flags.emplace_back(split_flag(*word));
    if (has_trait(flag.name, kOurs)) {
      throw InputError(fmt::format("leave out the compiler flag {}: warpdiff makes the builds (see --builds)", *word));
    }
    if (has_trait(flag.name, kTakesValue) && flag.value.empty()) {
      if (++word == words.end() || word->empty()) throw InputError("the compiler flag " + flag.name + " needs a value");
      flag.value = *word;
    }
    const bool is_on_path = flag.name == "-ccbin" && flag.value.find('/') == std::string::npos;
    if (has_trait(flag.name, kNamesPath) && !is_on_path) {
      flag = {flag.name, fs::absolute(flag.value), UserFlag::Kind::kPath};
    }
  }
  return flags;
}

bool has_flag(const UserFlags& flags, std::string_view name) {
  return std::ranges::count(flags, name, &UserFlag::name) > 0;
}

bool allows_fusing(const UserFlags& flags) {
  bool allows = true;
  for (const UserFlag& flag : flags) {
    if (flag.name == "-fmad") allows = flag.value != "false";
  }
  return allows;
}

Linkage linkage_from(const UserFlags& flags) {
  Linkage linkage;
  for (const UserFlag& flag : flags) {
    if (flag.name == "-rdc") linkage.has_children = flag.value == "true";
    if (flag.name != "-maxrregcount") continue;
    const char* end = flag.value.data() + flag.value.size();
    if (std::from_chars(flag.value.data(), end, linkage.register_cap).ptr != end) {
      throw InputError(fmt::format("the compiler flag -maxrregcount needs a number, not \"{}\"", flag.value));
    }
  }
  return linkage;
}

bool is_part_of_build(const UserFlag& flag) { return has_trait(flag.name, kPartOfBuild); }

std::vector<std::string> flags_for_nvrtc(const UserFlags& flags) {
  std::vector<std::string> words;
  for (const UserFlag& flag : flags) {
    if (flag.name.empty() || is_part_of_build(flag) || has_trait(flag.name, kHostOnly)) continue;
    words.push_back(flag.name == "-isystem" ? "-I" + flag.value : flag.word());
  }
  return words;
}

}  // namespace warpdiff

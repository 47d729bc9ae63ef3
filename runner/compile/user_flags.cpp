#include "runner/compile/user_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <sstream>

#include "generator/input_error.h"
#include "runner/compile/source_text.h"

namespace warpdiff {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestOptionsFile = 8;

FlagValue value_of_flag(std::string_view name) {
  const NvccFlag* row = find_nvcc_flag(name);
  return row == nullptr ? FlagValue::kNone : row->value;
}

// As in -DNAME and -O3.
bool takes_attached_value(std::string_view name) {
  return name.size() == 2 && std::string_view("DUILlOt").find(name[1]) != std::string_view::npos;
}

UserFlag split_flag(const std::string& word) {
  const size_t equals = std::min(word.find('='), word.size());
  UserFlag flag = {word.substr(0, equals), word.substr(std::min(equals + 1, word.size()))};
  if (const NvccFlag* row = find_nvcc_flag(flag.name)) return {std::string(row->name), flag.value};
  return takes_attached_value(word.substr(0, 2)) ? UserFlag{word.substr(0, 2), word.substr(2)} : flag;
}

UserFlag::Kind kind_of_file(const fs::path& file) {
  for (const char* ending : {".cu", ".cpp", ".cxx", ".cc", ".c"}) {
    if (has_extension(file, ending)) return UserFlag::Kind::kSource;
  }
  const bool is_object = std::ranges::count(std::array{".o", ".a", ".so"}, file.extension()) > 0 ||
                         file.filename().string().find(".so.") != std::string::npos;
  return is_object ? UserFlag::Kind::kObject : UserFlag::Kind::kPlain;
}

void add_bare_word(UserFlags& flags, const std::string& word) {
  if (const UserFlag::Kind kind = kind_of_file(word); kind != UserFlag::Kind::kPlain) {
    flags.push_back({"", fs::absolute(word), kind});
  } else if (!flags.empty() && flags.back().value.empty() && find_nvcc_flag(flags.back().name) == nullptr) {
    flags.back().value = word;
  } else {
    throw InputError(fmt::format("\"{}\" is not a compiler flag, a source file or a library", word));
  }
}

// A comma may also be part of a macro, or of the name of a folder that is there.
std::vector<std::string> items_of(const UserFlag& flag) {
  const FlagValue value = value_of_flag(flag.name);
  std::error_code ignored;
  const bool is_list = value == FlagValue::kPathList ? !fs::exists(flag.value, ignored)
                       : flag.name == "-D"           ? flag.value.find_first_of("({<\"'\\") == std::string::npos
                                                     : value == FlagValue::kList;
  if (!is_list) return {flag.value};
  std::string text = flag.value;
  if (flag.name == "-Xptxas") std::ranges::replace(text, ' ', ',');
  std::vector<std::string> items;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) {
    if (!item.empty()) items.push_back(item);
  }
  return items;
}

// Double quotes may stand anywhere in a word, as in -I"a b".
std::vector<std::string> words_in_options_file(const fs::path& file) {
  std::vector<std::string> words = {""};
  bool is_quoted = false;
  const std::string text = read_source(file);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      is_quoted = !is_quoted;
    } else if (std::isspace(static_cast<unsigned char>(text[at])) != 0 && !is_quoted) {
      words.emplace_back();
    } else {
      words.back() += text[text.compare(at, 2, "\\\"") == 0 ? ++at : at];
    }
  }
  std::erase(words, "");
  return words;
}

void add_flags(UserFlags& flags, std::span<const std::string> words, int depth) {
  if (depth > kDeepestOptionsFile) throw InputError("an options file names itself");
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      add_bare_word(flags, *word);
      continue;
    }
    UserFlag flag = split_flag(*word);
    if (flag.fate() == FlagFate::kRefused) {
      throw InputError(fmt::format("leave out the compiler flag {}: warpdiff makes the builds (see --builds)", *word));
    }
    const FlagValue value = value_of_flag(flag.name);
    if (value != FlagValue::kNone && flag.value.empty()) {
      if (++word == words.end() || word->empty()) throw InputError("the compiler flag " + flag.name + " needs a value");
      flag.value = *word;
    }
    const bool is_on_path = flag.name == "-ccbin" && flag.value.find('/') == std::string::npos;
    const bool is_path = (value == FlagValue::kPath || value == FlagValue::kPathList) && !is_on_path;
    for (const std::string& item : items_of(flag)) {
      if (flag.name == "-optf") {
        add_flags(flags, words_in_options_file(item), depth + 1);
      } else {
        flags.push_back(is_path ? UserFlag{flag.name, fs::absolute(item), UserFlag::Kind::kPath}
                                : UserFlag{flag.name, item});
      }
    }
  }
}

std::optional<int> level_set_by(const UserFlag& flag) {
  for (const int level : {0, 1, 2, 3}) {
    for (const char* name : {"-O", "-O=", "--opt-level="}) {
      if (flag.name == "-Xptxas" && flag.value == name + std::to_string(level)) return level;
    }
  }
  return std::nullopt;
}

bool sets_fusing(const UserFlag& flag) {
  return flag.name == "-fmad" ||
         (flag.name == "-Xptxas" && (flag.value.starts_with("-fmad=") || flag.value.starts_with("--fmad=")));
}

}  // namespace

std::string UserFlag::word() const {
  return name.empty() || takes_attached_value(name) || value.empty() ? name + value : name + "=" + value;
}

FlagFate UserFlag::fate() const {
  if (kind == Kind::kSource || kind == Kind::kObject) {
    const bool may_hold_device_code = has_extension(value, ".cu") || value.ends_with(".o") || value.ends_with(".a");
    return may_hold_device_code ? FlagFate::kForNvcc : FlagFate::kForHost;
  }
  if (level_set_by(*this) || sets_fusing(*this)) return FlagFate::kPartOfBuild;
  const NvccFlag* row = find_nvcc_flag(name);
  return row == nullptr ? FlagFate::kForBoth : row->fate;
}

UserFlags parse_user_flags(std::span<const std::string> words) {
  UserFlags flags;
  add_flags(flags, words, 0);
  return flags;
}

bool has_flag(const UserFlags& flags, std::string_view name) {
  return std::ranges::count(flags, name, &UserFlag::name) > 0;
}

std::vector<std::string> words_of(const UserFlags& flags, FlagFate fate) {
  std::vector<std::string> words;
  for (const UserFlag& flag : flags) {
    if (flag.fate() == fate) words.push_back(flag.word());
  }
  return words;
}

bool allows_fusing(const UserFlags& flags) {
  bool allows = true;
  for (const UserFlag& flag : flags) {
    if (sets_fusing(flag)) allows = !flag.value.ends_with("false");
  }
  return allows;
}

bool asks_for_lto(const UserFlags& flags) {
  return std::ranges::any_of(flags, [](const UserFlag& flag) {
    return flag.name == "-dlto" || flag.name == "-lto" ||
           (flag.fate() == FlagFate::kTarget && flag.value.find("lto_") != std::string::npos);
  });
}

std::optional<int> ptxas_level(const UserFlags& flags) {
  std::optional<int> level;
  for (const UserFlag& flag : flags) level = level_set_by(flag) ? level_set_by(flag) : level;
  return level;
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

std::vector<std::string> flags_for_nvrtc(const UserFlags& flags) {
  std::vector<std::string> words;
  for (const UserFlag& flag : flags) {
    if (flag.fate() == FlagFate::kForBoth) words.push_back(flag.name == "-isystem" ? "-I" + flag.value : flag.word());
  }
  return words;
}

}  // namespace warpdiff

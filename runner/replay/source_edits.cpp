#include "runner/replay/source_edits.h"

#include <algorithm>
#include <map>
#include <set>

#include "corpus/store/files.h"
#include "generator/input_error.h"
#include "runner/compile/source_text.h"

namespace warpdiff {
namespace fs = std::filesystem;
namespace {

fs::path full_path(const fs::path& path) { return absolute(path).lexically_normal(); }

}  // namespace

std::vector<SourceFile> source_files_of(const UserFile& file) {
  std::vector<SourceFile> sources;
  std::set<fs::path> seen;
  const auto add = [&](const fs::path& path) {
    std::error_code ignored;
    if (!is_regular_file(path, ignored)) return false;
    try {
      if (seen.insert(full_path(path)).second) sources.push_back({full_path(path), read_source(path)});
    } catch (const InputError&) {
      return false;  // Such as a program called "random", which is not what <random> means.
    }
    return true;
  };
  add(file.path);
  std::vector<fs::path> folders = {{}};
  for (const UserFlag& flag : parse_user_flags(file.flags.compiler_flags)) {
    if (flag.name == "-I") folders.emplace_back(flag.value);
    if (flag.kind == UserFlag::Kind::kSource && has_extension(flag.value, ".cu")) add(flag.value);
  }
  for (size_t next = 0; next < sources.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows meanwhile.
    folders.front() = sources[next].path.parent_path();
    for (const std::string& name : included_names(sources[next].text))
      std::ignore = std::ranges::any_of(folders, [&](const fs::path& folder) { return add(folder / name); });
  }
  return sources;
}

std::string edited(const SourceFile& source, std::span<const SourceEdit> edits) {
  std::string text = source.text;
  // At one place, what closes comes before what opens, and the edits nest.
  std::multimap<std::tuple<size_t, bool, ptrdiff_t>, std::string_view> insertions;
  for (const SourceEdit& edit : edits) {
    if (edit.file != source.path) continue;
    const auto length = static_cast<ptrdiff_t>(edit.end - edit.begin);
    insertions.emplace(std::tuple(edit.begin, true, -length), edit.before);
    insertions.emplace(std::tuple(edit.end, length == 0, length), edit.after);
    if (edit.erases)
      std::ranges::replace_if(
          std::span(text).subspan(edit.begin, length), [](char letter) { return letter != '\n'; }, '\0');
  }
  std::string result;
  size_t copied = 0;
  for (const auto& [place, addition] : insertions) {
    result.append(text, copied, std::get<0>(place) - copied).append(addition);
    copied = std::get<0>(place);
  }
  std::erase(result.append(text, copied), '\0');
  return result;
}

EditedFile::EditedFile(UserFile file, std::span<const SourceFile> sources, std::span<const SourceEdit> edits,
                       const std::string& prelude) {
  const auto copy_of = [&](const fs::path& path) { return absolute(folder_.path()) / full_path(path).relative_path(); };
  for (const SourceFile& source : sources) write_file(copy_of(source.path), edited(source, edits));
  std::vector<std::string> words;
  // A header that a macro names has not been copied.
  std::vector<std::string> originals = {"-I" + full_path(file.path).parent_path().string()};
  for (UserFlag flag : parse_user_flags(file.flags.compiler_flags)) {
    if (flag.name == "-I") originals.push_back(flag.word());
    if ((flag.name == "-I" || flag.kind == UserFlag::Kind::kSource) && exists(copy_of(flag.value)))
      flag.value = copy_of(flag.value);
    words.push_back(flag.word());
  }
  words.insert(words.end(), originals.begin(), originals.end());
  if (!prelude.empty()) {
    write_file(folder_.path() / "warpdiff_prelude.h", prelude);
    words.push_back("-include=" + absolute(folder_.path() / "warpdiff_prelude.h").string());
  }
  file.flags.compiler_flags = std::move(words);
  file.path = copy_of(file.path);
  subject_ = subject_of(file);
}

}  // namespace warpdiff

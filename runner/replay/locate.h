#pragma once

#include "runner/replay/source_edits.h"

namespace warpdiff {

// One small change with which a user's file no longer fails.
struct FileCure {
  SourceFile source;
  SourceEdit edit;
  CompileResult failing;             // With line information, as is the next.
  std::vector<CompileResult> cured;  // With the edit and, if that cures too, with the edits around it as well.

  [[nodiscard]] int line() const;
  [[nodiscard]] std::string_view text() const {
    return std::string_view(source.text).substr(edit.begin, edit.end - edit.begin);
  }
};

// For wrong code a value to hide, and for a failed compile a statement to erase. It halves the candidates, within a
// ration of trials. `is_right` judges a run, or a compile.
std::optional<FileCure> find_cure(UserFile file, const Failure& failure, const Build& build,
                                  const std::function<bool(const FileRun&)>& is_right);

}  // namespace warpdiff

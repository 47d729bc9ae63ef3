#pragma once

#include "runner/replay/source_edits.h"

namespace warpdiff {

// One kind of mistake in asm statements, wherever the sources seem to make it.
struct AsmMistake {
  std::string what;
  std::string mend;               // In words.
  std::string first_place;        // "file.cu:12".
  std::vector<SourceEdit> edits;  // That mend it.
};

// Only a trial of the mended form can tell whether one of them matters.
std::vector<AsmMistake> asm_mistakes_in(std::span<const SourceFile> sources);
// For a file that has several.
AsmMistake all_together(std::span<const AsmMistake> mistakes);

}  // namespace warpdiff

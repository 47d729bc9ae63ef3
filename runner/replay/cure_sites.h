#pragma once

#include "runner/replay/source_edits.h"

// The places in a user's file at which a small change may make a failure go away.
namespace warpdiff {

// Each passes one value through an identity that only the GPU knows to be one.
std::vector<SourceEdit> values_to_hide(const SourceFile& source, FileKind kind);
// What those edits need: a prelude for CUDA source, or an edit of PTX.
std::string hiding_prelude();
SourceEdit hiding_declaration(const SourceFile& ptx);

// Each erases one statement that declares nothing, or one instruction.
std::vector<SourceEdit> statements_to_erase(const SourceFile& source, FileKind kind);

}  // namespace warpdiff

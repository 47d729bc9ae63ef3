#pragma once

#include <string>
#include <vector>

#include "corpus/record/announcement.h"

// What a reduced program is about, in a programmer's words.
namespace warpdiff {

struct KernelSubject {
  std::vector<std::string> expression;  // Sketches of the one that the workaround changes, or of a much larger one.
  std::string type;                     // Of its variables, if they have one.
  std::vector<std::string> hidden;      // Sketches of the value that the workaround hides.
  std::vector<std::string> constructs;  // The most telling first.
  std::string loops;                    // Such as "nested loops".
};

KernelSubject subject_of(const Dossier& finding);

// The features that the bug may need. A launch that reduction has cut to a few threads is no block shape.
std::vector<std::string> credited_features(Program reduced);

}  // namespace warpdiff

#pragma once

#include <string>

#include "corpus/record/bug.h"

// The one section of a report.md that changes after it is written.
namespace warpdiff {

// With its heading: the result on every toolkit that was tried, and what users have marked.
std::string standing_section(const Bug& bug, const Announcement& finding);

// The report with that section written anew. One that has none stays as it is.
std::string with_fresh_standing(std::string report, const Bug& bug, const Announcement& finding);

}  // namespace warpdiff

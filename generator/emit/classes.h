#pragma once

#include <string>

#include "generator/ir/program.h"

// Structs as the spellings of classes write them.
namespace warpdiff::emitter {

// Whether a spelling gives the record a layout of its own.
bool is_laid_out_anew(const Program& program, const Record& record);

// For such a record; 0 for none. alignas may not ask for less than its members and hidden pointers need.
int spelled_alignment(const Program& program, const Record& record);

struct ClassParts {
  std::string before;   // The definitions of its bases.
  std::string bases;    // Empty, or from the colon on.
  std::string members;  // Each after a space.
};

// For such a record. `fields` are the declarations of its fields, without their semicolons.
ClassParts class_parts(const Program& program, const Record& record, const std::string& name,
                       std::vector<std::string> fields);

// Whether the field is reached through a pointer to member.
bool is_reached_by_pointer(const Program& program, const Expr& field);

}  // namespace warpdiff::emitter

#pragma once

#include <map>
#include <vector>

#include "generator/gen/generate.h"

namespace warpdiff {

// An operand of a row that can take a computed value.
struct Socket {
  const Op* op;
  size_t position;

  [[nodiscard]] const Operand& operand() const { return op->operands[position]; }
};

// Integers of one width differ only by a free cast, so they count as one kind: the unsigned type.
Scalar kind_of(Scalar type);

// The rows that give, and the operands that take, one kind of value.
struct Junction {
  std::vector<const Op*> producers;
  std::vector<Socket> sockets;
};

using Junctions = std::map<Scalar, Junction>;

// From the single-thread rows that the options allow and that are ever generated.
Junctions junctions_for(const GenerationOptions& options);

}  // namespace warpdiff

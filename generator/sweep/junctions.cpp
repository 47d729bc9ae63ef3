#include "generator/sweep/junctions.h"

#include "generator/ops/rows.h"

namespace warpdiff {

Scalar kind_of(Scalar type) { return is_integer(type) ? ops::unsigned_type(type) : type; }

Junctions junctions_for(const GenerationOptions& options) {
  FeatureSet allowed = options.allowed;
  allowed.add(Feature::kCore);
  Junctions junctions;
  for (const Op& op : all_ops()) {
    if (op.weight == 0) continue;
    if (!allowed.has_all(features_of(op)) || !options.target.meets(op.needs)) continue;
    junctions[kind_of(op.result)].producers.push_back(&op);
    for (size_t position = 0; position < op.operands.size(); ++position) {
      const Operand& operand = op.operands[position];
      if (!operand.domain.literal) junctions[kind_of(operand.type)].sockets.push_back({&op, position});
    }
  }
  return junctions;
}

}  // namespace warpdiff

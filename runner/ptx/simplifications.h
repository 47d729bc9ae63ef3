#pragma once

#include <functional>
#include <span>

#include "runner/ptx/signature.h"

// The steps by which PTX is reduced. Code that is to run must stay defined, so its addresses, its branches and what
// threads do together are left alone, but for a few steps that are marked as risky.
namespace warpdiff {

struct PtxCandidate {
  PtxListing listing;
  bool has_one_block = false;
  bool has_one_thread = false;
};

// Of a failure that shows only when the code runs.
struct PtxRun {
  std::string kernel;
  std::function<size_t(const ParameterSlot&)> buffer_bytes;
};

struct Simplification {
  size_t index = 0;
  PtxListing replacement = {};
  std::string renamed = {};  // A register, for which its function then has `new_name`.
  std::string new_name = {};
  bool is_risky = false;  // It may bring a race or a bad address.
};

// `run` is null if the code is only compiled.
using Simplifier = std::vector<Simplification> (*)(const PtxCandidate&, const PtxRun* run);
std::span<const Simplifier> ptx_simplifiers();

// Of several at one statement, the first is applied.
PtxListing simplified(const PtxListing& listing, std::span<const Simplification> steps);

}  // namespace warpdiff

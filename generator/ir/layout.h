#pragma once

#include <vector>

#include "generator/ir/program.h"

namespace warpdiff {

constexpr size_t round_up(size_t size, size_t alignment) { return (size + alignment - 1) / alignment * alignment; }

constexpr bool is_shared(Storage storage) { return storage == Storage::kShared || storage == Storage::kDynamicShared; }

// None where the compiler may choose.
constexpr std::optional<Space> space_of(Storage storage) {
  switch (storage) {
    case Storage::kLocal: return Space::kLocal;
    case Storage::kShared:
    case Storage::kDynamicShared: return Space::kShared;
    case Storage::kConstant:
    case Storage::kHostConstant: return Space::kConstant;
    case Storage::kDevice:
    case Storage::kBuffer:
    case Storage::kRow: return Space::kGlobal;
    case Storage::kReference:
    case Storage::kArgument: break;
  }
  return std::nullopt;
}

// The product of the extents; 1 without any.
size_t element_count(const Type& type);

// The record that the type or its elements are, or null.
const Record* record_of(const Program& program, const Type& type);

// sizeof and alignof on the GPU. Exact unless the type holds bit-fields; then they are upper bounds.
size_t size_of(const Program& program, const Type& type);
size_t alignment_of(const Program& program, const Type& type);

struct Leaf {
  Scalar type;  // u64 for a pointer.
  size_t offset;
};

// The scalars and pointers in a value of that type, in declaration order.
std::vector<Leaf> leaves_of(const Program& program, const Type& type);

// The bytes of __constant__ memory that the program declares. A module has 64 KiB for all its programs.
size_t constant_bytes(const Program& program);

// An upper bound on the shared memory, static and dynamic, that the program declares.
size_t shared_bytes(const Program& program);

}  // namespace warpdiff

#pragma once

#include <cstddef>

// What a valid program stays within. docs/text-form.md lists these.
namespace warpdiff {

// CUDA's own.
inline constexpr size_t kMaxBlockSize = 1024;
inline constexpr size_t kMaxBlockDepth = 64;
inline constexpr size_t kMaxClusterSize = 8;
inline constexpr size_t kMaxSharedBytes = size_t{48} << 10;
inline constexpr size_t kMaxConstantBytes = size_t{63} << 10;  // Of a module's 64 KiB; the rest is for helpers.
inline constexpr size_t kMaxParameterBytes = size_t{4} << 10;
inline constexpr size_t kMaxPrintedValues = 32;

// Ours, so that no file can exhaust the stack, the memory or the user's patience.
inline constexpr size_t kMaxNameLength = 64;
inline constexpr int kMaxNesting = 200;
inline constexpr size_t kMaxRecords = 256;
inline constexpr size_t kMaxDeclarations = 4096;  // In any one list.
inline constexpr size_t kMaxElements = size_t{1} << 24;
inline constexpr size_t kMaxThreads = size_t{1} << 20;
inline constexpr size_t kMaxGlobalBytes = size_t{256} << 20;
inline constexpr size_t kMaxRecordBytes = size_t{64} << 10;
inline constexpr size_t kMaxAlignment = 128;
inline constexpr size_t kMaxChildParameterAlignment = 16;
inline constexpr size_t kMaxLocalBytes = size_t{64} << 10;

// The interpreter holds a run to these, so that no launch fails for want of resources and printing takes no time.
inline constexpr size_t kMaxChildLaunches = 512;   // The device runtime has room for 2,048 pending ones.
inline constexpr size_t kMaxChildBlockSize = 256;  // Fits a multiprocessor whatever its registers.
inline constexpr size_t kMaxChildBlocks = 1024;
inline constexpr size_t kMaxPrints = 4096;

}  // namespace warpdiff

#pragma once

#include <string>

#include "generator/interp/interpret.h"
#include "generator/interp/testing/one_line.h"
#include "generator/text/text.h"

namespace warpdiff {

// Runs statements that start with the thread's number in `t`. The output is each thread's final `v`.
inline Interpretation run_small_kernel(const std::string& statements, const std::string& launch) {
  return interpret(parse("warpdiff 2\nlaunch " + launch + R"(
shared u32 s[512] align(128)
shared u32 flag
shared u64 m
buffer const u32 b[8] = {0x04030201, 0x88878685, 3, 4, 5, 6, 7, 8}
row u32 out[1]
buffer u32 g[8]
kernel {
  u32 t
  u32 v
  u32 w
  u32 x
  u32 y
  i32 i
  u64 q
  u64 r
  f32 c0
  f32 c1
  f32 c2
  f32 c3
  u32 a[4] align(16)
  t = @thread
  v = 0:u32
)" + statements + "\nout[0] = v\n}",
                         "test"));
}

}  // namespace warpdiff

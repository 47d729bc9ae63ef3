#pragma once

#include <string_view>

namespace warpdiff {

// Whether some ld.global.nc may read through a pointer parameter that the kernel also writes through. That instruction
// promises that nothing does.
bool loads_written_memory_as_read_only(std::string_view ptx);

}  // namespace warpdiff

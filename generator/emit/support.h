#pragma once

#include <string>
#include <string_view>

namespace warpdiff::emitter {

// The includes and the templates of namespace `cpp` that spelled code names, each once.
std::string support_for(std::string_view code);

}  // namespace warpdiff::emitter

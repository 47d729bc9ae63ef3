#include "runner/compile/cubin.h"

#include <cxxabi.h>
#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>
#include <memory>

#include "generator/input_error.h"

namespace warpdiff {
namespace {

constexpr uint8_t kIsKernel = 0x10;  // In a symbol's st_other.

// A kernel's .nv.info section is a list of these, each followed by `size` bytes if its format says so.
struct Attribute {
  uint8_t format;
  uint8_t kind;
  uint16_t size;
};
constexpr uint8_t kHasPayload = 4;
constexpr uint8_t kParameterAttribute = 0x17;
constexpr uint8_t kParameterOfLongList = 0x45;

struct ParameterPayload {
  uint32_t unused;
  uint16_t position;
  uint16_t offset;
  uint32_t packed;
};

class Elf {
 public:
  explicit Elf(const Bytes& bytes) : bytes_(bytes), header_(at<Elf64_Ehdr>(0)) {
    if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0) malformed();
    for (size_t index = 0; index < header_.e_shnum; ++index) {
      sections_.push_back(at<Elf64_Shdr>(header_.e_shoff + index * sizeof(Elf64_Shdr)));
    }
  }

  template <typename T>
  [[nodiscard]] T at(size_t offset) const {
    if (offset > bytes_.size() || bytes_.size() - offset < sizeof(T)) malformed();
    T value;
    std::memcpy(&value, bytes_.data() + offset, sizeof(T));
    return value;
  }

  [[nodiscard]] std::string string_at(size_t table, size_t offset) const {
    std::string text;
    for (offset += sections_.at(table).sh_offset; at<char>(offset) != '\0'; ++offset) text += at<char>(offset);
    return text;
  }

  // Empty if there is none of that name.
  [[nodiscard]] Elf64_Shdr section(std::string_view name) const {
    for (const Elf64_Shdr& section : sections_) {
      if (string_at(header_.e_shstrndx, section.sh_name) == name) return section;
    }
    return {};
  }

  // Empty unless that section holds code.
  [[nodiscard]] std::span<const uint8_t> code(size_t index) const {
    if (index >= sections_.size() || (sections_[index].sh_flags & SHF_EXECINSTR) == 0) return {};
    const Elf64_Shdr& section = sections_[index];
    if (section.sh_offset + section.sh_size > bytes_.size()) malformed();
    return {bytes_.data() + section.sh_offset, section.sh_size};
  }

  [[nodiscard]] size_t section_count() const { return sections_.size(); }

 private:
  [[noreturn]] static void malformed() { throw InputError("the compiler's output is not a well-formed cubin"); }

  const Bytes& bytes_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

std::vector<size_t> parameter_sizes(const Elf& elf, const std::string& symbol) {
  std::vector<size_t> sizes;
  const Elf64_Shdr info = elf.section(".nv.info." + symbol);
  for (size_t offset = info.sh_offset; offset < info.sh_offset + info.sh_size;) {
    const auto attribute = elf.at<Attribute>(offset);
    offset += sizeof(attribute);
    if (attribute.format != kHasPayload) continue;
    if (attribute.kind == kParameterAttribute || attribute.kind == kParameterOfLongList) {
      const auto parameter = elf.at<ParameterPayload>(offset);
      sizes.resize(std::max<size_t>(sizes.size(), parameter.position + 1));
      sizes[parameter.position] =
          attribute.kind == kParameterAttribute ? parameter.packed >> 18 : parameter.packed & 0xffff;
    }
    offset += attribute.size;
  }
  return sizes;
}

}  // namespace

Bytes read_cubin(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::string source_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&free)> demangled(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         free);
  if (!demangled) return symbol;
  std::string_view name = demangled.get();
  for (int depth = 0; name.ends_with(')') || depth > 0; name.remove_suffix(1)) {
    if (name.back() == ')') ++depth;
    if (name.back() == '(') --depth;
  }
  if (name.starts_with("void ")) name.remove_prefix(name.find(' ') + 1);  // Templates have their result type.
  return std::string(name);
}

std::vector<std::span<const uint8_t>> code_sections(const Bytes& cubin) {
  const Elf elf(cubin);
  std::vector<std::span<const uint8_t>> parts;
  for (size_t index = 0; index < elf.section_count(); ++index) {
    if (!elf.code(index).empty()) parts.push_back(elf.code(index));
  }
  return parts;
}

std::vector<CubinFunction> functions_in(const Bytes& cubin) {
  const Elf elf(cubin);
  const Elf64_Shdr table = elf.section(".symtab");
  std::map<size_t, std::map<size_t, std::string>> starts_by_section;
  for (size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
    const auto entry = elf.at<Elf64_Sym>(table.sh_offset + offset);
    if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || entry.st_value >= elf.code(entry.st_shndx).size()) continue;
    starts_by_section[entry.st_shndx][entry.st_value] = elf.string_at(table.sh_link, entry.st_name);
  }
  std::vector<CubinFunction> functions;
  for (const auto& [section, starts] : starts_by_section) {
    std::span<const uint8_t> rest = elf.code(section);
    for (auto start = starts.rbegin(); start != starts.rend(); ++start) {
      functions.push_back({start->second, starts.begin()->second, rest.subspan(start->first)});
      rest = rest.first(start->first);
    }
  }
  return functions;
}

std::vector<CubinKernel> kernels_in(const Bytes& cubin) {
  const Elf elf(cubin);
  const Elf64_Shdr table = elf.section(".symtab");
  std::vector<CubinKernel> kernels;
  for (size_t offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
    const auto entry = elf.at<Elf64_Sym>(table.sh_offset + offset);
    if (ELF64_ST_TYPE(entry.st_info) != STT_FUNC || (entry.st_other & kIsKernel) == 0) continue;
    const std::string symbol = elf.string_at(table.sh_link, entry.st_name);
    kernels.push_back({.symbol = symbol, .name = source_name(symbol), .parameter_sizes = parameter_sizes(elf, symbol)});
  }
  std::ranges::stable_sort(kernels, {}, &CubinKernel::name);
  return kernels;
}

CubinKernel choose_kernel(const Bytes& cubin, std::string_view name) {
  const std::vector<CubinKernel> kernels = kernels_in(cubin);
  if (kernels.empty()) throw InputError("there is no __global__ function (a template must be instantiated)");
  if (name.empty() && kernels.size() == 1) return kernels.front();

  const std::string_view wanted = name.empty() ? "k" : name;
  const auto is_wanted = [&](const CubinKernel& kernel) { return kernel.name == wanted || kernel.symbol == wanted; };
  const auto matches = std::ranges::count_if(kernels, is_wanted);
  if (matches == 1) return *std::ranges::find_if(kernels, is_wanted);

  std::vector<std::string> choices;
  for (const CubinKernel& kernel : kernels) {
    const bool is_overloaded = std::ranges::count(kernels, kernel.name, &CubinKernel::name) > 1;
    choices.push_back(is_overloaded ? kernel.symbol : kernel.name);
  }
  const std::string problem =
      name.empty() || matches > 1 ? "there are several kernels" : fmt::format("there is no kernel {}", name);
  throw InputError(fmt::format("{}; give --kernel one of: {}", problem, fmt::join(choices, ", ")));
}

}  // namespace warpdiff

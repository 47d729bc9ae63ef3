#include "runner/device/data_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "generator/input_error.h"
#include "generator/ir/names.h"
#include "generator/launch/elements.h"

namespace warpdiff {
namespace {

constexpr std::string_view kNumpyMagic = "\x93NUMPY";
constexpr size_t kLongestNumpyHeader = 1 << 16;

// What follows the key in the header, which is a Python dictionary.
std::string numpy_field(const std::string& header, std::string_view key) {
  const size_t found = header.find(key);
  const size_t colon = header.find(':', found);
  if (colon == std::string::npos) throw InputError(fmt::format("its NumPy header has no {}", key));
  return header.substr(std::min(header.find_first_not_of(' ', colon + 1), header.size()));
}

double elements_in(const std::string& header) {
  const std::string shape = numpy_field(header, "shape");
  double count = 1;
  for (const char* at = shape.c_str(); *at != '\0' && *at != ')';) {
    char* end = nullptr;
    if (is_digit(*at)) count *= std::strtod(at, &end);
    at = end != nullptr ? end : at + 1;
  }
  return count;
}

DataFile from_numpy(Bytes bytes) {
  const size_t length_at = kNumpyMagic.size() + 2;
  const size_t header_at = length_at + (element_of(bytes, Scalar::kU8, kNumpyMagic.size()) == 1 ? 2 : 4);
  const size_t length = header_at == length_at + 2 ? element_of(bytes, Scalar::kU16, length_at / 2)
                                                   : element_of(bytes, Scalar::kU32, length_at / 4);
  if (header_at + length > bytes.size()) throw InputError("its NumPy header is cut short");
  const std::string header(reinterpret_cast<const char*>(bytes.data()) + header_at, length);
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(header_at + length));

  char order = 0;
  char kind = 0;
  DataFile data = {std::move(bytes)};
  const int fields =
      std::sscanf(numpy_field(header, "descr").c_str(), "%*['\"]%c%c%2zu", &order, &kind, &data.element_bytes);
  if (fields != 3 || std::string_view("biufcV").find(kind) == std::string_view::npos || data.element_bytes == 0)
    throw InputError("it is not an array of numbers");
  const double promised = elements_in(header) * static_cast<double>(data.element_bytes);
  if (promised != static_cast<double>(data.contents.size()))
    throw InputError(
        fmt::format("its header promises {} bytes of data, and it has {}", promised, data.contents.size()));
  if (kind == 'c') data.element_bytes /= 2;
  // NumPy stores bfloat16 and the 8-bit floats as nameless bytes.
  const bool is_nameless = kind == 'V' || (kind == 'f' && data.element_bytes == 1);
  if (!is_nameless)
    data.type = ElementType::named(kind == 'b' ? "bool"
                                               : fmt::format("{}{}", kind == 'c' ? 'f' : kind, 8 * data.element_bytes));
  for (size_t at = 0; order == '>' && at < data.contents.size(); at += data.element_bytes)
    std::ranges::reverse(std::span(data.contents).subspan(at, data.element_bytes));
  return data;
}

}  // namespace

DataFile read_data_file(const std::filesystem::path& file) {
  std::error_code error;
  const uintmax_t size = file_size(file, error);
  if (error) throw InputError(fmt::format("cannot read {}: {}", file.string(), error.message()));
  if (size > kLargestBuffer + kLongestNumpyHeader)
    throw InputError(fmt::format("a buffer has at most {} MiB", kLargestBuffer >> 20));
  Bytes bytes(size);
  if (!std::ifstream(file, std::ios::binary)
           .read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size)))
    throw InputError("cannot read " + file.string());
  if (std::string_view(reinterpret_cast<const char*>(bytes.data()), size).starts_with(kNumpyMagic))
    return from_numpy(std::move(bytes));
  if (file.extension() == ".npy" || file.extension() == ".npz") throw InputError("it is not a file from numpy.save");
  return {std::move(bytes)};
}

}  // namespace warpdiff

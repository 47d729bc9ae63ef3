#include "runner/ptx/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "generator/ir/names.h"

namespace warpdiff {
namespace {

using SlotUse = ParameterSlot::Use;

bool does_any(const PtxStatement& instruction, std::initializer_list<std::string_view> operations) {
  return instruction.is_instruction() && std::ranges::count(operations, instruction.operation()) > 0;
}

bool any_among(const std::vector<std::string>& these, const PtxNames& names) {
  return std::ranges::any_of(these, [&](const std::string& name) { return names.contains(name); });
}

bool only_copies(const PtxStatement& instruction) { return does_any(instruction, {"mov", "selp"}); }

// A product is an offset, unless it is added to the pointer in the same instruction; see `derived_pointers`.
bool may_keep_pointer(const PtxStatement& instruction) {
  return does_any(instruction, {"mov", "selp", "cvta", "add", "sub", "and", "or"});
}

PtxNames derived_pointers(PtxBody body, PtxNames names) {
  for (size_t known = 0; std::exchange(known, names.size()) != names.size();) {
    names = flowing_from(body, std::move(names), may_keep_pointer);
    for (const PtxStatement& statement : body) {
      if (does_any(statement, {"mad"}) && !statement.operands.empty() && names.contains(statement.operands.back()))
        names.insert(statement.operands.front());
    }
  }
  return names;
}

// As --arg names it. Empty for a type that says nothing of being a float.
std::string float_type(std::string_view type) {
  if (type.ends_with("x2") || type.ends_with("x4")) type.remove_suffix(2);
  if (type == "tf32") return "f32";
  const bool is_float = type.starts_with('f') || type == "bf16" || type.starts_with('e');
  return is_float ? std::string(type) : "";
}

struct Declared {
  std::string name;
  std::string type;
  size_t size = 0;
  bool is_pointer = false;
  bool is_struct = false;
};

std::vector<Declared> declared_parameters(const std::string& head) {
  std::vector<Declared> declared;
  const std::string_view list = std::string_view(head).substr(0, head.find(')'));
  for (size_t start = list.find(".param"); start != std::string_view::npos; start = list.find(".param", start + 1)) {
    const std::string_view text = list.substr(start, list.find(',', start) - start);
    Declared one = {.is_pointer = text.find(".ptr") != std::string_view::npos,
                    .is_struct = text.find('[') != text.npos};
    size_t count = 1;
    for (const std::string_view word : ptx_words(text)) {
      if (word.front() == '.' && bits_of_ptx_type(word.substr(1)) > 0) one.type = word.substr(1);
      if (is_digit(word.front()) && !one.name.empty()) count = std::strtoull(std::string(word).c_str(), nullptr, 0);
      if (word.front() != '.' && !is_digit(word.front())) one.name = word;
    }
    one.size = count * bits_of_ptx_type(one.type) / 8;
    declared.push_back(std::move(one));
  }
  return declared;
}

std::optional<std::array<uint32_t, 3>> extents_after(const std::string& head, std::string_view directive) {
  const size_t found = head.find(directive);
  if (found == std::string::npos) return std::nullopt;
  std::array<uint32_t, 3> extents = {1, 1, 1};
  std::sscanf(head.c_str() + found + directive.size(), " %u , %u , %u", extents.data(), &extents[1], &extents[2]);
  return extents;
}

class SlotReader {
 public:
  explicit SlotReader(PtxBody body) : body_(body) {
    for (const PtxStatement& statement : body) {
      for (std::string& name : names_read_by(statement)) read_.insert(std::move(name));
      for (const PtxAccess& access : statement.has("param") ? std::vector<PtxAccess>() : accesses_of(statement))
        addresses_.insert(access.base);
    }
  }

  void add(const Declared& declared) {
    const size_t parameter = parameters_++;
    std::map<size_t, ParameterSlot> loaded = loaded_slots(declared);
    size_t covered = 0;
    const auto cover_up_to = [&](size_t end) {
      const SlotUse use = declared.is_pointer ? SlotUse::kPointer : SlotUse::kNone;
      if (covered < end) slots_.push_back({parameter, covered, end - covered, use, "u8"});
    };
    for (auto& [offset, slot] : loaded) {
      if (offset < covered || offset + slot.size > declared.size) continue;
      cover_up_to(offset);
      slot.parameter = parameter;
      covered = offset + slot.size;
      slots_.push_back(std::move(slot));
    }
    cover_up_to(declared.size);
  }

  std::vector<ParameterSlot> finish() {
    // In `base + count` both reach an address, so the pointers that say so themselves go first.
    PtxNames claimed;
    for (const bool must_be_marked : {true, false}) {
      for (ParameterSlot& slot : slots_) {
        if (slot.size != sizeof(void*) || slot.use == SlotUse::kNone || is_marked(slot) != must_be_marked) continue;
        const PtxNames pointers = derived_pointers(body_, slot.registers);
        const auto is_free_address = [&](const auto& name) {
          return addresses_.contains(name) && !claimed.contains(name);
        };
        if (!must_be_marked && (slot.use == SlotUse::kPointer || std::ranges::none_of(pointers, is_free_address)))
          continue;
        claimed.insert(pointers.begin(), pointers.end());
        slot.use = SlotUse::kPointer;
        slot.registers = pointers;
      }
    }
    for (ParameterSlot& slot : slots_) {
      if (slot.use == SlotUse::kPointer) describe_buffer(slot);
      if (slot.use == SlotUse::kValue && !slot.registers.empty()) describe_value(slot);
    }
    return std::move(slots_);
  }

 private:
  [[nodiscard]] std::map<size_t, ParameterSlot> loaded_slots(const Declared& declared) const {
    std::map<size_t, ParameterSlot> slots;
    for (const PtxStatement& statement : body_) {
      if (std::ranges::count(names_read_by(statement), declared.name) == 0) continue;
      const std::vector<PtxAccess> accesses = accesses_of(statement);
      const std::vector<std::string> results = names_written_by(statement);
      // Its address is taken, so any byte may count.
      if (accesses.empty() || results.empty())
        return {{0, {.size = declared.size, .use = SlotUse::kValue, .type = "u8"}}};
      const size_t size = declared.is_struct ? bytes_moved_by(statement) / results.size() : declared.size;
      for (size_t lane = 0; lane < results.size(); ++lane) {
        if (!read_.contains(results[lane]) || size == 0) continue;
        const size_t offset = declared.is_struct ? accesses.front().offset + lane * size : 0;
        ParameterSlot& slot = slots[offset];
        slot.offset = offset;
        slot.size = size;
        slot.use = declared.is_pointer ? SlotUse::kPointer : SlotUse::kValue;
        slot.type = float_type(types_of(statement).back());
        slot.registers.insert(results[lane]);
      }
    }
    return slots;
  }

  [[nodiscard]] bool is_marked(const ParameterSlot& slot) const {
    const PtxNames copies = flowing_from(body_, slot.registers, only_copies);
    return slot.use == SlotUse::kPointer || std::ranges::any_of(body_, [&](const PtxStatement& statement) {
             return does_any(statement, {"cvta"}) && any_among(names_read_by(statement), copies);
           });
  }

  // Newer compilers move floats as bits, so only what computes with them tells.
  [[nodiscard]] std::string float_type_read(const PtxNames& values) const {
    const PtxNames copies = flowing_from(body_, values, only_copies);
    for (const PtxStatement& statement : body_) {
      const std::vector<std::string_view> types = statement.is_instruction() ? types_of(statement) : decltype(types)();
      if (types.empty() || !any_among(names_read_by(statement), copies)) continue;
      if (std::string type = float_type(types[does_any(statement, {"mma"}) ? 1 : types.size() - 1]); !type.empty())
        return type;
    }
    return "";
  }

  [[nodiscard]] std::string float_type_written(const PtxNames& values) const {
    for (const PtxStatement& statement : body_) {
      if (!any_among(names_written_by(statement), values) || types_of(statement).empty()) continue;
      if (std::string type = float_type(types_of(statement).front()); !type.empty()) return type;
    }
    return "";
  }

  [[nodiscard]] std::string type_of_matrix_factors() const {
    const auto product = std::ranges::find_if(body_, [](const PtxStatement& statement) {
      return does_any(statement, {"mma", "wgmma"}) && types_of(statement).size() > 1;
    });
    return product == body_.end() ? "" : float_type(types_of(*product)[1]);
  }

  void describe_value(ParameterSlot& slot) const {
    if (slot.type.empty()) slot.type = float_type_read(slot.registers);
    if (slot.type.empty() || bits_of_ptx_type(slot.type) != static_cast<int>(8 * slot.size))
      slot.type = slot.size > sizeof(int64_t) ? "u8" : fmt::format("i{}", 8 * slot.size);
  }

  void describe_buffer(ParameterSlot& slot) const {
    PtxNames loaded;
    PtxNames stored;
    std::string type;
    int bits = 0;
    for (const PtxStatement& statement : body_) {
      const bool is_handed_on = does_any(statement, {"st"}) && statement.operands.size() > 1 &&
                                any_among(names_in(statement.operands[1]), slot.registers);
      if (is_handed_on) slot.is_read = slot.is_written = true;
      for (const PtxAccess& access : accesses_of(statement)) {
        if (!slot.registers.contains(access.base)) continue;
        // What only atomics read is mostly a sum or a counter, which starts from zero.
        slot.is_read |= access.reads && !access.writes;
        slot.is_written |= access.writes;
        for (std::string& name : access.writes ? names_read_by(statement) : names_written_by(statement))
          (access.writes ? stored : loaded).insert(std::move(name));
        if (types_of(statement).empty()) continue;
        if (type.empty()) type = float_type(types_of(statement).back());
        bits = std::max(bits, bits_of_ptx_type(types_of(statement).back()));
      }
    }
    if (type.empty()) type = float_type_read(loaded);
    if (type.empty()) type = float_type_written(stored);
    slot.holds_indices = type.empty() && reaches_an_address(loaded);
    if (type.empty() && slot.is_read && !slot.holds_indices) type = type_of_matrix_factors();
    slot.type = type.empty() ? fmt::format("u{}", bits == 0 ? 32 : std::clamp(bits, 8, 64)) : type;
  }

  [[nodiscard]] bool reaches_an_address(const PtxNames& values) const {
    const PtxNames unbounded = flowing_from(body_, values, [](const PtxStatement& statement) {
      return does_any(statement, {"mov", "cvt", "add", "mul", "mad", "shl"});
    });
    return std::ranges::any_of(unbounded, [&](const std::string& name) { return addresses_.contains(name); });
  }

  PtxBody body_;
  PtxNames read_;
  PtxNames addresses_;
  size_t parameters_ = 0;
  std::vector<ParameterSlot> slots_;
};

}  // namespace

std::optional<KernelSignature> signature_of(const PtxListing& listing, std::string_view kernel) {
  const std::vector<PtxFunction> functions = functions_of(listing);
  const auto function = std::ranges::find(functions, kernel, &PtxFunction::name);
  if (function == functions.end()) return std::nullopt;
  const std::string& head = listing[function->head].text;
  SlotReader reader(body_of(listing, *function));
  for (const Declared& declared : declared_parameters(head)) reader.add(declared);
  KernelSignature signature = {reader.finish(), extents_after(head, ".reqntid"), extents_after(head, ".maxntid"),
                               extents_after(head, ".reqnctapercluster")};
  PtxNames used;
  for (const PtxStatement& statement : listing) {
    for (std::string& name : names_read_by(statement)) used.insert(std::move(name));
  }
  for (const PtxStatement& statement : listing) {
    const bool is_shared =
        statement.kind == PtxStatement::kDirective && statement.text.find(".shared ") != std::string::npos;
    if (!is_shared || !any_among(names_in(statement.text), used)) continue;
    (statement.text.starts_with(".extern") ? signature.has_dynamic_shared : signature.has_static_shared) = true;
  }
  return signature;
}

}  // namespace warpdiff

#include "generator/interp/memory.h"

#include <cstring>
#include <utility>

#include "generator/interp/cells.h"
#include "generator/ir/layout.h"
#include "generator/ir/usage.h"
#include "generator/launch/contents.h"

namespace warpdiff::interp {
namespace {

constexpr uint64_t kWorkToFillCell = 8;
constexpr uint64_t kFlagsClearedForUnitOfWork = 32;

constexpr uint32_t kBufferAlignment = 256;  // As cudaMalloc's.

uint32_t alignment_of_array(const Program& program, const Variable& array) {
  if (array.storage == Storage::kBuffer) return kBufferAlignment;
  if (array.storage != Storage::kRow) return array.alignment;
  return 1U << std::countr_zero(kBufferAlignment | size_of(program, array.type));
}

}  // namespace

Memory::Memory(const Program& program, Scratch& scratch, Fuel& fuel, RaceDetector& races)
    : program_(program), scratch_(scratch), fuel_(fuel), width_(program.shape.block_size()), races_(races) {
  add_object({.is_alive = false});
  for (const Variable& variable : program.globals) add_global(variable);
}

Memory::Memory(Memory& first, Lane width, Scratch& scratch, RaceDetector& races, uint32_t rank,
               std::optional<Origin> origin)
    : program_(first.program_),
      scratch_(scratch),
      fuel_(first.fuel_),
      width_(width),
      races_(races),
      first_(&first),
      first_thread_(rank * static_cast<uint32_t>(round_up(width, kLanesInWarp))),
      origin_(origin) {
  fuel_.spend_work(kWorkToFillCell * program_.globals.size());
  add_object({.is_alive = false});
  for (size_t position = 0; position < program_.globals.size(); ++position) {
    if (is_shared(program_.globals[position].storage)) {
      add_global(program_.globals[position]);
      continue;
    }
    globals_.emplace_back();
    Object object = first.objects_[object_of_global(position)];
    if (origin && object.histories != nullptr) object.histories = first.globals_[position].child_histories.data();
    add_object(object);
  }
}

void Memory::add_global(const Variable& variable) {
  const bool is_row = variable.storage == Storage::kRow;
  const bool is_argument = variable.storage == Storage::kArgument;
  const uint64_t cells = cell_count(program_, variable.type);
  if (cells > low_mask(kCellBits)) throw OutOfFuel(variable.name + " is too large");
  fuel_.spend_work(kWorkToFillCell * cells * (is_row ? uint64_t{program_.shape.blocks} * width_ : 1));

  Object object = {.lane_stride = is_row ? cells : 0, .space = space_of(variable.storage)};
  object.is_read_only = variable.is_const || is_argument || object.space == Space::kConstant;
  object.is_private = is_row || is_argument;
  Global& global = globals_.emplace_back();
  const bool has_fill = is_kernel_parameter(variable.storage) || object.space == Space::kConstant;
  global.words = has_fill ? initial_values(program_, variable) : std::vector<Word>(cells);
  object.words = global.words.data();
  if (const uint32_t alignment = alignment_of_array(program_, variable);
      alignment > 0 && variable.type.record.empty()) {
    global.aligned = {{0, static_cast<uint32_t>(cells), alignment}};
    object.aligned_arrays = global.aligned;
  }
  if (object.space == Space::kShared) {
    global.initialised.resize(cells);
    object.initialised = global.initialised.data();
  }
  if (!object.is_read_only && !object.is_private) {
    global.locations = locations_of(program_, variable.type);
    global.histories.resize(cells);
    object.locations = global.locations.data();
    object.histories = global.histories.data();
  }
  if (object.histories != nullptr && object.space == Space::kGlobal && has_children(program_)) {
    global.child_histories.resize(cells);
    for (const History& history : global.histories) global.family_histories.emplace_back(history);
    object.family_histories = global.family_histories.data();
  }
  add_object(object);
}

void Memory::start_block(uint32_t block) {
  races_.record(presence_, false, first_thread_, Access::kWrite);
  objects_.resize(object_of_global(globals_.size()));
  for (size_t position = 0; position < globals_.size(); ++position) {
    Global& global = globals_[position];
    Object& object = objects_[object_of_global(position)];
    if (object.lane_stride > 0 && !origin_) {
      object.words = first_->globals_[position].words.data() + object.lane_stride * width_ * block;
    }
    fuel_.spend_work(global.initialised.size() / kFlagsClearedForUnitOfWork);
    std::ranges::fill(global.initialised, 0);
  }
}

void Memory::end_block() {
  for (Lane lane = 0; lane < width_; ++lane) {
    if (!races_.permits(presence_, false, thread_of(lane), Access::kWrite)) continue;
    // No later access from outside can be ordered after this one.
    return races_.record(presence_, false, races_.order().new_agent(), Access::kWrite);
  }
  refuse(0, "the block may end while its shared memory is in use", nullptr);
}

Outputs Memory::outputs() const {
  Outputs outputs;
  for (size_t position = 0; position < globals_.size(); ++position) {
    const Variable& variable = program_.globals[position];
    if (is_output(variable)) outputs.push_back(pack(program_, variable, globals_[position].words));
  }
  return outputs;
}

uint32_t Memory::add_object(const Object& object) {
  if (objects_.size() > low_mask(kObjectBits)) throw OutOfFuel("a block makes too many calls");
  objects_.push_back(object);
  return static_cast<uint32_t>(objects_.size() - 1);
}

uint32_t Memory::add_parameters(Word* words) {
  return add_object({.words = words, .cell_stride = width_, .lane_stride = 1, .is_private = true});
}

uint32_t Memory::add_locals(const Routine& routine) {
  const size_t count = size_t{routine.local_cells} * width_;
  fuel_.spend_work(count / kFlagsClearedForUnitOfWork);
  auto* flags = reinterpret_cast<uint8_t*>(scratch_.allocate(count / sizeof(Word) + 1));
  std::memset(flags, 0, count);
  return add_object({.words = scratch_.allocate(count),
                     .initialised = flags,
                     .cell_stride = width_,
                     .lane_stride = 1,
                     .space = Space::kLocal,
                     .is_private = true,
                     .aligned_arrays = routine.aligned_locals});
}

bool Memory::admit_among_grids(FamilyHistory& history, Access access) const {
  return origin_ ? history.admit_child(first_->races_, *origin_, access) : history.admits_kernel(access);
}

void Memory::record(const Object& object, uint32_t cell, Lane lane, Thread thread, Access access,
                    const Expr* where) const {
  if (object.histories == nullptr) return;
  History& history = object.histories[object.locations[cell]];
  const bool is_global = object.space == Space::kGlobal;
  if (!races_.permits(history, is_global, thread, access)) refuse(lane, "race", where);
  races_.record(history, is_global, thread, access);
  if (object.family_histories == nullptr) return;
  const bool is_plain = access == Access::kRead || access >= Access::kFirstAtomic;
  if (!admit_among_grids(object.family_histories[object.locations[cell]], is_plain ? access : Access::kWrite)) {
    refuse(lane, "race with another grid", where);
  }
}

Word& Memory::initialised_cell(const Object& object, uint32_t cell, Lane lane, Thread thread, Access access,
                               const Expr* where) const {
  const size_t index = object.index(cell, lane);
  if (object.initialised != nullptr && object.initialised[index] != 1) {
    refuse(lane, object.initialised[index] == 0 ? "uninitialised read" : "read of an mbarrier", where);
  }
  record(object, cell, lane, thread, access, where);
  return object.words[index];
}

Word& Memory::written_cell(const Object& object, uint32_t cell, Lane lane, Thread thread, Access access,
                           const Expr* where) const {
  if (object.is_read_only) refuse(lane, "write to read-only memory", where);
  record(object, cell, lane, thread, access, where);
  const size_t index = object.index(cell, lane);
  if (object.initialised != nullptr && std::exchange(object.initialised[index], 1) == kHoldsMbarrier) {
    refuse(lane, "write to an mbarrier", where);
  }
  return object.words[index];
}

// The same cell of each lane's frame, which needs no copy.
Values Memory::load_column(const Object& object, uint32_t cell, const Lanes& lanes, const Expr* where) {
  const size_t start = object.index(cell, 0);
  if (object.initialised != nullptr && std::memchr(object.initialised + start, 0, width_) != nullptr) {
    const uint8_t* flags = object.initialised + start;
    const Lane lane = lanes.find([&](Lane other) { return flags[other] == 0; });
    if (lane != kMostLanes) refuse(lane, "uninitialised read", where);
  }
  const Word* words = object.words + start;
  const Word first = words[lanes.first()];
  const bool is_uniform = lanes.find([&](Lane lane) { return words[lane] != first; }) == kMostLanes;
  return is_uniform ? scratch_.uniform(first) : Values::by_lane(words);
}

Values Memory::load(Values addresses, uint32_t offset, const Lanes& lanes, const Expr* where) {
  if (addresses.is_uniform()) {
    const Address address = to_address(addresses[0]);
    const Object& source = object(address);
    const uint32_t cell = address.cell + offset;
    if (source.lane_stride == 1) return load_column(source, cell, lanes, where);
    if (source.histories == nullptr) {
      const Word* words = source.words + source.index(cell, 0);
      const size_t stride = source.lane_stride;
      return scratch_.compute(lanes, stride == 0, [=](Lane lane) { return words[lane * stride]; });
    }
  }
  return scratch_.compute(lanes, false, [&](Lane lane) {
    const Address address = to_address(addresses[lane]);
    return initialised_cell(object(address), address.cell + offset, lane, thread_of(lane), Access::kRead, where);
  });
}

// The same cell of each lane's frame or row.
void Memory::store_column(const Object& object, uint32_t cell, Values values, const Lanes& lanes) const {
  const size_t start = object.index(cell, 0);
  const size_t stride = object.lane_stride;
  Word* words = object.words + start;
  lanes.for_each([=](Lane lane) { words[lane * stride] = values[lane]; });
  if (object.initialised == nullptr) return;
  uint8_t* flags = object.initialised + start;
  if (std::memchr(flags, 0, width_) != nullptr) lanes.for_each([=](Lane lane) { flags[lane] = 1; });
}

void Memory::store(Values addresses, uint32_t offset, Values values, const Lanes& lanes, const Expr* where) {
  if (addresses.is_uniform()) {
    const Address address = to_address(addresses[0]);
    const Object& target = object(address);
    if (target.is_private && !target.is_read_only) return store_column(target, address.cell + offset, values, lanes);
  }
  lanes.for_each([&](Lane lane) {
    const Address address = to_address(addresses[lane]);
    written_cell(object(address), address.cell + offset, lane, thread_of(lane), Access::kWrite, where) = values[lane];
  });
}

}  // namespace warpdiff::interp

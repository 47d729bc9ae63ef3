#include "runner/device/kernel_call.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "generator/input_error.h"
#include "generator/launch/elements.h"
#include "runner/testing/scratch.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

KernelCall call_with(const std::vector<std::string>& arguments) { return parse_kernel_call("", "", arguments); }

TEST(KernelCall, DrawsRepeatableInputSets) {
  const KernelCall call = call_with({"in:u32:4096", "out:u32:4096"});
  const std::vector<Launch> launches = launches_of(call, "k");
  ASSERT_EQ(launches.size(), 8);
  EXPECT_THAT(launches[0].grid, ElementsAre(2, 1, 1));
  EXPECT_THAT(launches[0].block, ElementsAre(64, 1, 1));
  const std::vector<Argument>& arguments = launches[0].arguments;
  ASSERT_EQ(arguments.size(), 2);
  EXPECT_EQ(arguments[0].contents.size(), 16384);
  EXPECT_EQ(arguments[1].kind, Argument::Kind::kOutput);
  EXPECT_EQ(arguments[1].size, 16384);
  EXPECT_TRUE(arguments[1].contents.empty());
  EXPECT_TRUE(arguments[0].contents != launches[1].arguments[0].contents);
  EXPECT_TRUE(arguments[0].contents == launches_of(call, "k")[0].arguments[0].contents);
}

TEST(KernelCall, TakesExplicitValues) {
  const KernelCall call = call_with({"i16=-2,0x8000", "f32=1.5", "symbol:table:u8:2=9", "inout:u8:5=1,2"});
  const std::vector<Launch> launches = launches_of(call, "k");
  ASSERT_EQ(launches.size(), 1);
  EXPECT_THAT(launches[0].arguments.at(0).contents, ElementsAre(0xfe, 0xff, 0, 0x80));
  EXPECT_THAT(launches[0].arguments.at(1).contents, ElementsAre(0, 0, 0xc0, 0x3f));
  EXPECT_THAT(launches[0].arguments.at(2).contents, ElementsAre(1, 2, 1, 2, 1));
  EXPECT_EQ(launches[0].symbols.at(0).symbol, "table");
  EXPECT_THAT(launches[0].symbols.at(0).contents, ElementsAre(9, 9));
}

TEST(KernelCall, NamesTheFlagThatIsWrong) {
  for (const std::string bad : {"",         "u32",         "u32=",         "u33=1",
                                "u8=256",   "i8=128",      "u8=-1",        "u8=0x100",
                                "f32=1.5x", "in:u32",      "in:u32:0",     "in:u32:99999999999",
                                "up:u32:1", "in:u8:1=1,2", "symbol::u8:1", "f16=70000",
                                "e4m3=500", "e4m3=inf",    "u32=ordinary", "in:absent.npy"}) {
    EXPECT_THAT([&] { call_with({bad, "out:u8:1"}); }, ThrowsMessage<InputError>(HasSubstr("--arg " + bad + ":")));
  }
  for (const std::string bad : {"0", "8,", "1,1,1,1", "64,64", "1,1,65", "-1", "8x8"}) {
    EXPECT_THAT([&] { parse_kernel_call("", bad, {}); }, ThrowsMessage<InputError>(HasSubstr("--block " + bad)));
  }
  EXPECT_THAT(parse_kernel_call("3,4", "", {}).grid, ElementsAre(3, 4, 1));
}

TEST(KernelCall, ComparesAllNansAsEqualButNotZerosOrIntegers) {
  const KernelCall call = call_with({"in:u8:1", "out:f32:2", "out:u32:1"});
  const Outputs first = {{0, 0, 0xc0, 0x7f, 0, 0, 0, 0}, {0, 0, 0xc0, 0x7f}};
  const Outputs second = {{1, 0, 0xc0, 0xff, 0, 0, 0, 0x80}, {1, 0, 0xc0, 0xff}};
  EXPECT_THAT(differing_elements(call, first, second),
              ElementsAre(testing::FieldsAre(1, 1, 0, 0x80000000), testing::FieldsAre(2, 0, 0x7fc00000, 0xffc00001)));
}

TEST(KernelCall, KnowsNarrowFloats) {
  const KernelCall call = call_with({"f16=1,-2.5", "bf16=1", "fp8=448", "e5m2=-inf", "out:f16:2"});
  const std::vector<Argument> arguments = launches_of(call, "k").front().arguments;
  EXPECT_THAT(arguments[0].contents, ElementsAre(0x00, 0x3c, 0x00, 0xc1));
  EXPECT_THAT(arguments[1].contents, ElementsAre(0x80, 0x3f));
  EXPECT_THAT(arguments[2].contents, ElementsAre(0x7e));
  EXPECT_THAT(arguments[3].contents, ElementsAre(0xfc));
  EXPECT_THAT(differing_elements(call, {{0xff, 0x7f, 0x00, 0x7c}}, {{0x01, 0xfe, 0x00, 0xfc}}),
              ElementsAre(testing::FieldsAre(4, 1, 0x7c00, 0xfc00)));
  EXPECT_EQ(call.arguments[4].type.describe(0xc100), "0xc100(-2.5)");
}

TEST(KernelCall, OrdinaryValuesAreFiniteAndVaried) {
  for (const std::string type : {"f16", "bf16", "e4m3", "e5m2", "f32", "f64", "i32"}) {
    const KernelCall call = call_with({"in:" + type + ":500=ordinary"});
    const ArgumentSpec& spec = call.arguments.front();
    const Bytes contents = launches_of(call, "k").front().arguments.front().contents;
    std::set<Word> values;
    for (size_t index = 0; index < spec.count; ++index) values.insert(element_of(contents, spec.type.scalar, index));
    EXPECT_GT(values.size(), 20) << type;
    // Without the sign, the bits of floats are in the order of their sizes.
    const Word magnitude = low_mask(bits_of(spec.type.scalar) - 1);
    for (const Word value : values) EXPECT_LE(value & magnitude, spec.type.parse(type == "i32" ? "63" : "2")) << type;
  }
}

std::string numpy_file(std::string_view type, std::string_view shape, std::string_view data, char version = 1) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': {}, }}\n", type, shape);
  return fmt::format("\x93NUMPY{}{}{}{}{}{}", version, '\0', static_cast<char>(header.size()),
                     std::string(version == 1 ? 1 : 3, '\0'), header, data);
}

TEST(KernelCall, ReadsNumpyAndRawFiles) {
  ScratchFolder scratch;
  const auto contents = [&](const std::string& argument, const std::string& name, const std::string& bytes) {
    scratch.write(name, bytes);
    const KernelCall call = parse_kernel_call("", "", {&argument, 1}, scratch.path());
    EXPECT_EQ(parse_argument(call.arguments.front().text()).contents, call.arguments.front().contents);
    const Bytes filled = launches_of(call, "k").front().arguments.front().contents;
    return fmt::format("{} {}", call.arguments.front().type.name(), std::string(filled.begin(), filled.end()));
  };
  EXPECT_EQ(contents("in:a b=c.npy", "a b=c.npy", numpy_file("<f2", "(2, 1)", "abcd")), "f16 abcd");
  EXPECT_EQ(contents("x.npy", "x.npy", numpy_file(">i4", "()", "abcd", 2)), "i32 dcba");
  EXPECT_EQ(contents("in:x.npy", "x.npy", numpy_file("<c8", "(1,)", "abcdefgh")), "f32 abcdefgh");
  EXPECT_EQ(contents("inout:bf16=@x.npy", "x.npy", numpy_file("<V2", "(2,)", "abcd")), "bf16 abcd");
  EXPECT_EQ(contents("in:e4m3=@x.npy", "x.npy", numpy_file("|u1", "(2,)", "ab")), "e4m3 ab");
  EXPECT_EQ(contents("in:u16:3=@a:b", "a:b", "abcd"), "u16 abcdab");
  EXPECT_EQ(contents("u8=@a", "a", "abc"), "u8 abc");

  const auto refuses = [&](const std::string& argument, const std::string& bytes, const char* why) {
    EXPECT_THAT([&] { contents(argument, argument.substr(argument.find('x')), bytes); },
                ThrowsMessage<InputError>(HasSubstr(why)));
  };
  refuses("in:f32=@x.npy", numpy_file("<f8", "(1,)", "abcdefgh"), "holds f64, not f32");
  refuses("in:f32=@x.npy", numpy_file("<i4", "(1,)", "abcd"), "holds i32, not f32");
  refuses("in:x.npy", numpy_file("<V2", "(1,)", "ab"), "does not name its type");
  refuses("in:x.npy", numpy_file("<f4", "(3,)", "abcd"), "promises 12 bytes");
  refuses("in:x.npy", numpy_file("|O", "(1,)", "abcdefgh"), "not an array of numbers");
  refuses("in:x.npy", numpy_file("<f4", "(1,)", "abcd").substr(0, 20), "cut short");
  refuses("in:x.npy", "1,2,3", "numpy.save");
  refuses("in:f32=@x", "abcde", "no whole number of f32");
}

}  // namespace
}  // namespace warpdiff

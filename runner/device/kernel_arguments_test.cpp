#include "runner/device/kernel_arguments.h"

#include <gmock/gmock.h>

#include "generator/input_error.h"

namespace warpdiff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

KernelCall call_with(const std::vector<std::string>& arguments) { return parse_kernel_call("", "", arguments); }

TEST(KernelArguments, DefaultToTwoBuffersOverRepeatableInputSets) {
  const std::vector<Launch> launches = launches_of(call_with({}), "k");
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
  EXPECT_TRUE(arguments[0].contents == launches_of(call_with({}), "k")[0].arguments[0].contents);
}

TEST(KernelArguments, TakeExplicitValues) {
  const KernelCall call = call_with({"i16=-2,0x8000", "f32=1.5", "symbol:table:u8:2=9", "inout:u8:5=1,2"});
  const std::vector<Launch> launches = launches_of(call, "k");
  ASSERT_EQ(launches.size(), 1);
  EXPECT_THAT(launches[0].arguments.at(0).contents, ElementsAre(0xfe, 0xff, 0, 0x80));
  EXPECT_THAT(launches[0].arguments.at(1).contents, ElementsAre(0, 0, 0xc0, 0x3f));
  EXPECT_THAT(launches[0].arguments.at(2).contents, ElementsAre(1, 2, 1, 2, 1));
  EXPECT_EQ(launches[0].symbols.at(0).symbol, "table");
  EXPECT_THAT(launches[0].symbols.at(0).contents, ElementsAre(9, 9));
  EXPECT_NO_THROW(check_call(call, std::vector<size_t>{4, 4, 8}));
  EXPECT_THROW(check_call(call, std::vector<size_t>{4, 8, 8}), InputError);
  EXPECT_EQ(call_with({"symbol:table:u8:2"}).arguments.size(), 3);
}

TEST(KernelArguments, NameTheFlagThatIsWrong) {
  for (const std::string bad :
       {"", "u32", "u32=", "u33=1", "u8=256", "i8=128", "u8=-1", "u8=0x100", "f32=1.5x", "in:u32", "in:u32:0",
        "in:u32:99999999999", "up:u32:1", "in:u8:1=1,2", "symbol::u8:1"}) {
    EXPECT_THAT([&] { call_with({bad, "out:u8:1"}); }, ThrowsMessage<InputError>(HasSubstr("--arg " + bad + ":")));
  }
  EXPECT_THAT([] { call_with({"in:u32:4"}); }, ThrowsMessage<InputError>(HasSubstr("nothing to compare")));
  for (const std::string bad : {"0", "8,", "1,1,1,1", "64,64", "1,1,65", "-1", "8x8"}) {
    EXPECT_THAT([&] { parse_kernel_call("", bad, {}); }, ThrowsMessage<InputError>(HasSubstr("--block " + bad)));
  }
  EXPECT_THAT(parse_kernel_call("3,4", "", {}).grid, ElementsAre(3, 4, 1));
}

TEST(KernelArguments, CompareAllNansAsEqualButNotZerosOrIntegers) {
  const KernelCall call = call_with({"in:u8:1", "out:f32:2", "out:u32:1"});
  const Outputs first = {{0, 0, 0xc0, 0x7f, 0, 0, 0, 0}, {0, 0, 0xc0, 0x7f}};
  const Outputs second = {{1, 0, 0xc0, 0xff, 0, 0, 0, 0x80}, {1, 0, 0xc0, 0xff}};
  EXPECT_THAT(differing_elements(call, first, second),
              ElementsAre(testing::FieldsAre(1, 1, Scalar::kF32, 0, 0x80000000),
                          testing::FieldsAre(2, 0, Scalar::kU32, 0x7fc00000, 0xffc00001)));
}

}  // namespace
}  // namespace warpdiff

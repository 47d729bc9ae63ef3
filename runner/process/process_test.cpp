#include <fcntl.h>
#include <gmock/gmock.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "runner/machine_error.h"
#include "runner/process/channel.h"
#include "runner/process/child.h"
#include "runner/process/cores.h"
#include "runner/process/run_program.h"
#include "runner/testing/scratch.h"

namespace warpdiff {
namespace {

using namespace std::chrono_literals;

std::pair<Descriptor, Descriptor> socket_pair() {
  std::array<int, 2> ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  return {Descriptor(ends[0], "socketpair"), Descriptor(ends[1], "socketpair")};
}

TEST(Cores, FollowTheAffinityMask) {
  std::thread([] {
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    EXPECT_EQ(usable_cores(), 1);
  }).join();
}

TEST(Cores, TakeTheTightestV2QuotaRoundedUp) {
  ScratchFolder root;
  root.write("proc/self/cgroup", "0::/jobs/mine\n");
  root.write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_cores(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  EXPECT_EQ(cgroup_cores(root.path()), 3);
}

TEST(Cores, ReadAV1QuotaInsideAContainer) {
  ScratchFolder root;
  root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_cores(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  EXPECT_EQ(cgroup_cores(root.path()), 4);
}

TEST(RunProgram, GivesStatusAndOutputFromTheFolder) {
  const ScratchFolder folder;
  const std::vector<std::string> argv = {"sh", "-c", R"(pwd; echo "$0" >&2; exit 7)", "$HOME *"};
  const ProgramResult together = run_program(argv, folder.path(), 60s);
  EXPECT_EQ(how_it_ended(together), "exit status 7");
  EXPECT_EQ(together.output, folder.path().string() + "\n$HOME *\n");
  EXPECT_EQ(run_program(argv, folder.path(), 60s, Streams::kApart).errors, "$HOME *\n");
}

TEST(RunProgram, TellsSignalsTimeoutsAndMissingProgramsApart) {
  EXPECT_EQ(how_it_ended(run_program({"sh", "-c", "kill -SEGV $$"}, ".", 60s)), "SIGSEGV");
  EXPECT_EQ(how_it_ended(run_program({"sleep", "600"}, ".", 20ms)), "timeout");
  EXPECT_THROW(run_program({"no-such-program"}, ".", 60s), MachineError);
}

TEST(RunProgram, PassesOnNoStrayDescriptor) {
  const Descriptor stray(fcntl(STDERR_FILENO, F_DUPFD, 50), "fcntl");
  EXPECT_EQ(run_program({"test", "-e", "/proc/self/fd/" + std::to_string(stray.get())}, ".", 60s).exit_status, 1);
}

TEST(Child, OutlivesTheThreadThatStartedIt) {
  std::optional<Child> child;
  const ChildOptions options = {.descriptors = {STDOUT_FILENO, STDERR_FILENO}};
  std::thread([&] { child.emplace(std::vector<std::string>{"sleep", "0.1"}, options); }).join();
  EXPECT_TRUE(child && child->finish(60s).succeeded());
}

TEST(Child, DiesWithItsOwnChildrenWhenTheSupervisorIsKilled) {
  auto [ours, theirs] = socket_pair();
  const pid_t supervisor = fork();
  if (supervisor == 0) {
    const Child child({"sh", "-c", "sleep 600 & sleep 600"}, {.descriptors = {theirs.get(), theirs.get()}});
    std::this_thread::sleep_for(50ms);
    raise(SIGKILL);
  }
  theirs = {};
  ASSERT_EQ(waitpid(supervisor, nullptr, 0), supervisor);
  Channel held_by_children(std::move(ours));
  held_by_children.receive(60s);
  EXPECT_TRUE(held_by_children.closed());
}

TEST(Channel, CarriesLargeMessagesAndSurvivesALostPeer) {
  auto [ours, theirs] = socket_pair();
  Channel channel(std::move(ours));
  EXPECT_FALSE(channel.receive(1ms));
  EXPECT_FALSE(channel.closed());

  const std::vector<std::string> sent = {"", std::string(size_t{3} << 20, 'x'), "end"};
  const std::jthread peer([&sent, socket = std::move(theirs)]() mutable { Channel(std::move(socket)).send(7, sent); });
  WireReader message = channel.receive().value_or(WireReader({}));
  EXPECT_EQ(message.next<int>(), 7);
  EXPECT_TRUE(message.next<std::vector<std::string>>() == sent);
  EXPECT_THROW(message.next<int>(), std::length_error);

  EXPECT_FALSE(channel.receive());
  EXPECT_TRUE(channel.closed());
  channel.send(sent);  // No SIGPIPE.
}

}  // namespace
}  // namespace warpdiff

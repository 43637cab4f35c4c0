// Standard streams that are closed, full or no longer read.
#include "command/command.hpp"

namespace nearcell::test {
namespace {

class Streams : public CommandTest {
 protected:
  /// The summaries and the list are each more than a pipe holds.
  Streams() {
    std::string frames;
    for (int frame = 0; frame < 10'000; ++frame) frames += "2\n\nH 0 0 0\nH 0 0 1\n";
    write("run.xyz", frames);
    list_ = run("within run.xyz -r 2 -o -").out;
  }

  /// `rest` may redirect the streams, or continue a pipeline.
  [[nodiscard]] Outcome within(const std::string& rest) const {
    return shell("bash -o pipefail -c \"'" NEARCELL_COMMAND "' within run.xyz -r 2 " + rest + '"');
  }

  std::string list_;
};

TEST_F(Streams, TheListSurvivesASummaryThatCannotBeWritten) {
  for (const std::string redirection : {">&-", "<&- >&-", ">/dev/full"}) {
    const Outcome outcome = within("-o list.csv " + redirection);
    EXPECT_EQ(outcome.status, 1) << redirection;
    EXPECT_TRUE(outcome.error.starts_with("nearcell: standard output: ")) << outcome.error;
    EXPECT_TRUE(read("list.csv") == list_) << redirection;
    std::filesystem::remove(folder() / "list.csv");
  }
  EXPECT_EQ(within("-o list.csv <&- >&- 2>&-").status, 1);
  EXPECT_TRUE(read("list.csv") == list_);
  const Outcome piped = within("-o - 2>&-");
  EXPECT_EQ(piped.status, 1);
  EXPECT_TRUE(piped.out == list_);
}

TEST_F(Streams, TheListSurvivesAReaderThatLeaves) {
  for (const std::string rest : {"-o list.csv | head -1", "-o - 2>&1 >list.csv | head -1"}) {
    const Outcome outcome = within(rest);
    EXPECT_EQ(outcome.status, 0) << rest;
    EXPECT_EQ(outcome.error, "");
    EXPECT_TRUE(read("list.csv") == list_) << rest;
    std::filesystem::remove(folder() / "list.csv");
  }
}

TEST_F(Streams, AListThatIsNoLongerReadEndsTheCommand) {
  EXPECT_NE(within("-o - | head -1").status, 0);
}

TEST_F(Streams, UsingAClosedOneIsAFailure) {
  for (const std::string rest : {">&-", "-o - >&-", "--help >&-"})
    EXPECT_EQ(within(rest).status, 1) << rest;
  expect_failure("within - --format xyz -r 2 -o list.csv <&-", 1, "standard input: Bad file");
  EXPECT_EQ(files(), 1);
}

}  // namespace
}  // namespace nearcell::test

package cli_test

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	reference "github.com/joshdk/go-junit"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestTheMergedJUnitAndTheBadge(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write(junitFile, Suite(Pass("demo.SumsTest", "a<b>[jvm]"), failing("fails", "no", 3)))
	c.Write("core/build/test-results/jsTest/TEST-cut.xml", "<testsuite>")
	e := c.JSON("merge", "--merged-junit", "all.xml", "--badge", "badge.svg")
	e.Want(3, result.Incomplete, result.ModuleFailed, result.ReportUnreadable)

	suites, err := reference.IngestFile(c.Path("all.xml"))
	Must(t, err)
	Equal(t, "suite", suites[1].Name, "core:jvmTest")
	Equal(t, "test", suites[1].Tests[0].Name, "a<b>")
	Equal(t, "failures", suites[1].Totals.Failed, 1)
	Equal(t, "errors for the unreadable report", suites[2].Totals.Error, 1)
	Must(t, xml.Unmarshal([]byte(c.Read("badge.svg")), new(struct{})))
	Contains(t, c.Read("badge.svg"), ">50%<")
}

func TestAViewThatCannotBeWrittenStopsNoOther(t *testing.T) {
	t.Parallel()
	const nowhere = mainFile + "/" // a file is no folder
	c := project(t)
	e := c.JSON("merge", "--html", nowhere+"x", "--evidence", nowhere+"y", "--events", nowhere+"z", "--badge", "b.svg")
	Equal(t, "warnings", len(e.OK().Warnings), 3)
	Contains(t, c.Read("b.svg"), "<svg")
}

func TestEveryStreamEndsWithOneVerdict(t *testing.T) {
	t.Parallel()
	c := project(t)
	for line, want := range map[string]result.Status{
		"merge":            result.OK,
		"merge --nonsense": result.ConfigError,
		"parallel":         result.EnvironmentError,
	} {
		c.Text(append(strings.Fields(line), "--events", "events")...)
		stream := c.Read("events")
		lines := slices.Collect(strings.Lines(stream))
		var last events.Event
		clitest.Decode(t, "events", lines[len(lines)-1], &last)
		Equal(t, "status of "+line, last.Status, want)
		Equal(t, "verdicts of "+line, strings.Count(stream, `"verdict"`), 1)
	}
}

package replay

import (
	"fmt"
	"io"
	"text/tabwriter"
)

const method = `
Method
  Each commit is a pull request, which starts from the caches that the same way's run of its parent has left as the
  default branch. The first such run downloads the dependencies, and is not counted. Each job runs once, alone, with a
  fresh checkout, a fresh home and new JVMs. What no cache entry holds is downloaded again, on the job's time.
  Measured, in wall time: Gradle or kmp-test, and packing and unpacking with tar and zstd.
  Modelled: %d s to start a job, %d MB a second for compressed caches and artifacts, shards side by side with no wait
  between stages, and $%.3f for each minute that a job has begun.
  "Test jobs" is the seconds of the jobs that run tests, with packing and transfer and without their starts.
  Where kmp-test runs nothing, it is the real seconds of the job that finds that out.
  plain restores the Gradle home as setup-gradle does by default: with the build cache, and without the configuration
  cache. Its pull requests only read, so its default-branch run, less the save, doubles as its pull request.
  Unlike setup-gradle, the replay does not prune that home. kmp-test's pull requests pay for their saves.
`

func printReport(out io.Writer, s settings, rows []row) {
	fmt.Fprintf(out, "%d commits of %s as pull requests\n", len(rows), s.repo)
	for _, r := range rows {
		fmt.Fprintf(out, "\n%s %.100s\n", r.commit.name(), r.commit.subject)
		printCommit(out, s, r)
	}
	printMeans(out, s, rows)
	fmt.Fprintf(out, method, startSeconds, s.megabytesPerSecond, dollarsPerMinute)
}

func newTable(out io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(out, 0, 0, 2, ' ', 0) }

func (r row) cost(way string, s settings) cost {
	return costOf(r.pulls[way].Stages, s.megabytesPerSecond)
}

func printCommit(out io.Writer, s settings, r row) {
	table := newTable(out)
	defer table.Flush()
	fmt.Fprintln(table, "\tWay\tTest jobs\tTo the verdict\tMinutes\tDollars\tMB moved\tVerdict\tTests\tCovered lines")
	for _, way := range s.ways {
		c := r.cost(way, s)
		ratio := c.against(r.cost(plainWay, s))
		found := r.pulls[way].Outcome
		fmt.Fprintf(table, "\t%s\t%.1f s (%.2f)\t%.1f s (%.2f)\t%d\t%.3f\t%.0f\t%s\t%d\t%s\n",
			way, c.testSeconds, ratio.tests, c.verdictSeconds, ratio.verdict, c.minutes, c.dollars(), c.megabytes,
			found.verdict(), found.totalTests(), found.coveredLines())
	}
}

// printMeans also gives the mean without the commits on which a way ran no test, since a few of those can decide it.
func printMeans(out io.Writer, s settings, rows []row) {
	fmt.Fprintln(out, "\nGeometric means against plain, and totals")
	table := newTable(out)
	defer table.Flush()
	fmt.Fprintln(table, "\tWay\tTest jobs\tTo the verdict\tBill\tMinutes\tDollars\tTest jobs, where tests ran")
	for _, way := range s.ways {
		var all, tested []ratios
		var total cost
		for _, r := range rows {
			c := r.cost(way, s)
			total.minutes += c.minutes
			ratio := c.against(r.cost(plainWay, s))
			all = append(all, ratio)
			if r.pulls[way].Outcome.totalTests() > 0 {
				tested = append(tested, ratio)
			}
		}
		whereTested := "-"
		if len(tested) > 0 {
			whereTested = fmt.Sprintf("%.2f on %d of %d", geometricMean(tested).tests, len(tested), len(rows))
		}
		mean := geometricMean(all)
		fmt.Fprintf(table, "\t%s\t%.2f\t%.2f\t%.2f\t%d\t%.3f\t%s\n",
			way, mean.tests, mean.verdict, mean.bill, total.minutes, total.dollars(), whereTested)
	}
}

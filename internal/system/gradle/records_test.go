package gradle

import (
	"fmt"
	"testing"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestAnEarlierBuildsRecordsAreDropped(t *testing.T) {
	dir, before := testkit.NewDir(t, nil), time.Now().UnixMilli()-1
	var tasks []string
	records, err := follow(dir.Path("records"), func(r record) { tasks = append(tasks, r.Task.Path) })
	testkit.Must(t, err)
	const line = `{"version": 1, "since_ms": %d, "task": {"path": %q}}` + "\n"
	dir.Append("records", fmt.Sprintf(line+line, before, ":cancelled", time.Now().UnixMilli(), ":ours"))
	testkit.Must(t, records.stop())
	testkit.Equal(t, "tasks", tasks, []string{":ours"})
}

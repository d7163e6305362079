package released

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"regexp"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestItsPackVerifiesAgainstItsSeal(t *testing.T) {
	c := newCheckout(t)
	want := c.said("merge.json").Evidence
	got := c.JSON("evidence", "verify", c.stored.Path("evidence.zip"), "--seal", want.Seal).OK().Evidence
	Equal(t, "members", got.Members, want.Members)
}

var pageData = regexp.MustCompile(`(?s)<script[^>]*application/json[^>]*>(.*?)</script>`)

// dataOf reads a page without today's types, which would hide a field that they have lost.
func dataOf(t *testing.T, page string) map[string]any {
	var data map[string]any
	Must(t, json.Unmarshal([]byte(pageData.FindStringSubmatch(page)[1]), &data))
	return data
}

func TestItsPackIsViewedWithAllItsData(t *testing.T) {
	c := newCheckout(t)
	c.With("BROWSER=true").JSON("evidence", "view", c.stored.Path("evidence.zip"), "--html", c.Path("view.html")).OK()

	pack, err := zip.OpenReader(c.stored.Path("evidence.zip"))
	Must(t, err)
	defer pack.Close()
	packed, err := fs.ReadFile(pack, "report.html")
	Must(t, err)
	Equal(t, "the page's data", dataOf(t, c.Read("view.html")), dataOf(t, string(packed)))
}

func TestItsPackNamesWhatToRunAgain(t *testing.T) {
	c := newCheckout(t)
	e := c.JSON("evidence", "rerun", c.stored.Path("evidence.zip"), "--dry-run").OK()
	Equal(t, "planned", e.Planned(), []string{":app:test"})
}

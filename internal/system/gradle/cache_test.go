package gradle_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

func TestANewFileEndsAModelWhoseTaskMayListIt(t *testing.T) {
	for file, kept := range map[string]bool{
		"terms/two.md": false, "terms/two.txt": false, "terms/new/two.md": false,
		"terms/new/two.txt": true, "guide/two.md": true,
	} {
		t.Run(file, func(t *testing.T) {
			m := newMachine(t, map[string]string{"terms/one.md": ""})
			m.model.Graph = project.Graph{":test": {Reads: []project.Input{{Path: "terms/one.md"}}}}
			Must(t, m.SaveModel(m.model))
			Dir{T: t, Root: m.Workspace.Root}.Write(file, "")
			reopened, err := workspace.Open(t.Context(), m.Workspace.Root, nil)
			Must(t, err)
			m.Workspace = reopened
			Equal(t, "the model is kept", m.CachedModel(false) != nil, kept)
		})
	}
}

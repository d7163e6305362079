package history

import (
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
)

// storedResults reads the results of every format. Format 1 had the data in the JSON, as Base64.
type storedResults struct {
	Format  int                     `json:"format"`
	Legs    map[string]storedLeg    `json:"legs"`
	Modules map[string]storedModule `json:"modules"`
}

type storedLeg struct {
	LegResult
	InlineData map[string][]byte `json:"data"`
}

type storedModule struct {
	ModuleResult
	InlineFiles []struct {
		File  string `json:"file"`
		Lines []byte `json:"lines"`
	} `json:"files"`
}

// results takes the folder that has the files of data.
func (s storedResults) results(dataDir string) Results {
	results := Results{Format: s.Format, Legs: map[string]LegResult{}, Modules: map[string]ModuleResult{}}
	for id, leg := range s.Legs {
		results.Legs[id] = leg.result(dataDir)
	}
	for path, module := range s.Modules {
		results.Modules[path] = module.result(dataDir)
	}
	return results
}

func (l storedLeg) result(dataDir string) LegResult {
	for file, data := range l.Data {
		if data.IsZero() { // Only damaged JSON has a null here.
			l.Data = nil
			break
		}
		l.Data[file] = data.In(dataDir)
	}
	if l.InlineData != nil {
		l.Data = map[string]blob.Blob{}
	}
	for file, content := range l.InlineData {
		l.Data[file] = blob.Of(content)
	}
	return l.LegResult
}

func (m storedModule) result(dataDir string) ModuleResult {
	if !m.Files.IsZero() {
		return ModuleResult{Fingerprint: m.Fingerprint, Files: m.Files.In(dataDir)}
	}
	var packed []byte
	for _, file := range m.InlineFiles {
		packed = appendFile(packed, file.File, file.Lines)
	}
	return ModuleResult{Fingerprint: m.Fingerprint, Files: blob.Of(packed)}
}

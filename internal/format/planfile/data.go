package planfile

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// DataDirName is the folder beside plan.json that has the coverage which the plan takes from the history.
const DataDirName = "plan-data"

// Write writes the plan into a folder, with the data that it carries. It removes the data of earlier plans.
func (p *Plan) Write(dir string) error {
	dataDir := filepath.Join(dir, DataDirName)
	carried := slices.Collect(maps.Values(p.Coverage.CarriedData))
	for _, module := range p.Coverage.Modules {
		carried = append(carried, module.Carried)
	}
	for _, data := range carried {
		if err := data.Save(dataDir); err != nil {
			return err
		}
	}
	if err := store.WriteJSON(filepath.Join(dir, Name), p); err != nil {
		return err
	}
	return blob.Prune(dataDir, carried)
}

// findData tells the carried data that its files are beside a plan.json.
func (c *Coverage) findData(planPath string) {
	dataDir := filepath.Join(filepath.Dir(planPath), DataDirName)
	for file, data := range c.CarriedData {
		c.CarriedData[file] = data.In(dataDir)
	}
	for i, module := range c.Modules {
		c.Modules[i].Carried = module.Carried.In(dataDir)
	}
}

// ReadCarried returns the content that the plan carries for an execution data file, or nil if it carries none.
func (c Coverage) ReadCarried(file string) ([]byte, error) {
	content, err := c.CarriedData[file].Read()
	if err != nil {
		return nil, dataMissing(err)
	}
	return content, nil
}

// CarriedLines returns the lines that the plan carries for the module, by file.
func (m ModuleCoverage) CarriedLines() (map[string]coverage.Lines, error) {
	packed, err := m.Carried.Read()
	if err != nil {
		return nil, dataMissing(err)
	}
	files, err := history.UnpackFiles(packed)
	if err != nil {
		return nil, dataMissing(err)
	}
	return files, nil
}

func dataMissing(err error) error {
	return result.Errorf(result.PlanMissing, "The coverage that the plan takes from the history cannot be read: %v. "+
		"Give every job the folder %s with %s, or run the plan step again.", err, DataDirName, Name)
}

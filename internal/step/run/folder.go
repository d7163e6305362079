package run

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// folder is the shard's folder while it is being filled.
type folder struct {
	dir       string
	log       *os.File
	manifest  *shardfile.Shard
	workspace *workspace.Workspace
	redactor  redact.Redactor
	scanner   xmlscan.Scanner
	problems  []error
}

// openFolder writes a manifest that says that the shard has not finished, which is all that a killed one leaves.
func openFolder(request Request) (*folder, error) {
	f := &folder{
		dir:       filepath.Join(request.Out, shardfile.FolderName(request.Shard.ID, request.Attempt)),
		workspace: request.Build.Workspace,
		redactor:  request.Build.Redactor,
		manifest: &shardfile.Shard{
			PlanID:  request.Plan.ID,
			ID:      request.Shard.ID,
			Attempt: request.Attempt,
			Sources: request.Sources.ID(),
			StartMS: request.Now().UnixMilli(),
		},
	}
	if err := errors.Join(store.MakeDir(request.Out), os.RemoveAll(f.dir), store.Claim(f.dir)); err != nil {
		return nil, err
	}
	if err := f.manifest.Write(f.dir); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(f.dir, shardfile.LogName))
	f.log = log
	return f, err
}

func (f *folder) finish() error {
	f.manifest.Errors = result.Problems(errors.Join(f.problems...))
	f.manifest.Finished = true
	return f.manifest.Write(f.dir)
}

// fail records an error, unless it is nil.
func (f *folder) fail(err error) {
	if err != nil {
		f.problems = append(f.problems, err)
	}
}

func (f *folder) warn(code result.Code, format string, args ...any) {
	warning := result.Errorf(code, format, args...)
	warning.Shard = f.manifest.ID
	f.manifest.Warnings = append(f.manifest.Warnings, *warning)
}

// copyMasked copies a file of the build into the folder, without its secrets.
func (f *folder) copyMasked(file, name string) error {
	return f.copyWith(file, name, f.redactor.Copy)
}

// copyPlain is for coverage, which holds only names from the code.
func (f *folder) copyPlain(file, name string) error {
	return f.copyWith(file, name, func(to io.Writer, from *os.File) error {
		_, err := io.Copy(to, from)
		return err
	})
}

func (f *folder) copyWith(file, name string, transfer func(io.Writer, *os.File) error) error {
	source, err := os.Open(f.workspace.Abs(file))
	if err != nil {
		return err
	}
	defer source.Close()
	to := filepath.Join(f.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	err = transfer(target, source)
	return errors.Join(err, target.Close())
}

// readCases reads a report that was copied. The merge reports one that cannot be read.
func (f *folder) readCases(name string) []junit.Case {
	file, err := os.Open(filepath.Join(f.dir, name))
	if err != nil {
		return nil
	}
	defer file.Close()
	report, _ := junit.Parse(&f.scanner, file)
	return report.Cases
}

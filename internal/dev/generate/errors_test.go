package main

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

// cmp.Or evaluates all its arguments, so a call in it also runs after an earlier one has failed.
func TestNoStepThatCanFailFollowsAnotherInCmpOr(t *testing.T) {
	const format = `{{.ImportPath}}|{{.Export}}|{{if not .DepOnly}}{{.Dir}}|{{join .GoFiles "|"}}{{end}}`
	list := exec.Command("go", "list", "-export", "-deps", "-f", format, "./...")
	list.Dir = testkit.ProjectRoot()
	listing, err := list.Output()
	testkit.Must(t, err)

	exports := map[string]string{}
	positions := token.NewFileSet()
	config := types.Config{Importer: importer.ForCompiler(positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(exports[path])
	})}
	// A package is listed after those that it imports.
	for line := range strings.Lines(string(listing)) {
		fields := strings.Split(strings.TrimSpace(line), "|")
		path, dir := fields[0], fields[2]
		exports[path] = fields[1]
		if dir == "" || fields[3] == "" {
			continue
		}
		var files []*ast.File
		for _, name := range fields[3:] {
			file, err := parser.ParseFile(positions, filepath.Join(dir, name), nil, 0)
			testkit.Must(t, err)
			files = append(files, file)
		}
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
		_, err := config.Check(path, positions, files, info)
		testkit.Must(t, err)
		for expression, found := range info.Types {
			if found.Type.String() == "error" && callsWithinOr(expression) {
				t.Errorf("%s: check each error before the next call", positions.Position(expression.Pos()))
			}
		}
	}
}

func callsWithinOr(expression ast.Expr) bool {
	or, isCall := expression.(*ast.CallExpr)
	if !isCall || types.ExprString(or.Fun) != "cmp.Or" {
		return false
	}
	makesAnError := []string{"error", "errors.New", "fmt.Errorf"}
	return slices.ContainsFunc(or.Args[1:], func(argument ast.Expr) bool {
		call, isCall := argument.(*ast.CallExpr)
		return isCall && !slices.Contains(makesAnError, types.ExprString(call.Fun))
	})
}

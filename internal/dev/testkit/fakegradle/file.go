package fakegradle

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// A recording is a txtar archive. Each launch has the sections args, exit, records, log and removed,
// and one for each file that it wrote. A long line that has come before is written as "= " and its number.
const (
	heading     = "Written by make record from runs of the real Gradle. Do not edit.\n"
	filePrefix  = "wrote "
	shortestRef = 200
)

func writeLaunches(file string, launches []launch) error {
	archive := &txtar.Archive{Comment: []byte(heading)}
	numbers := map[string]int{}
	add := func(name, text string) {
		var data strings.Builder
		for line := range strings.Lines(text) {
			if number, seen := numbers[line]; seen {
				line = fmt.Sprintln("=", number)
			} else if len(line) >= shortestRef && strings.HasSuffix(line, "\n") {
				numbers[line] = len(numbers)
			}
			data.WriteString(line)
		}
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(data.String())})
	}
	for _, l := range launches {
		add("args", strings.Join(l.args, "\t")+"\n")
		add("exit", fmt.Sprintln(l.exitCode))
		add("records", l.records)
		add("log", endLine(l.log))
		add("removed", endLine(strings.Join(slices.Sorted(slices.Values(l.removed)), "\n")))
		for _, name := range slices.Sorted(maps.Keys(l.written)) {
			add(filePrefix+name, endLine(l.written[name]))
		}
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return os.WriteFile(file, txtar.Format(archive), 0o644)
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func readLaunches(file string) ([]launch, error) {
	archive, err := txtar.ParseFile(file)
	if err != nil {
		return nil, fmt.Errorf("%w; run make record", err)
	}
	var launches []launch
	var longLines []string
	for _, section := range archive.Files {
		var whole strings.Builder
		for line := range strings.Lines(string(section.Data)) {
			reference, isReference := strings.CutPrefix(strings.TrimSpace(line), "= ")
			if number, err := strconv.Atoi(reference); isReference && err == nil {
				line = longLines[number]
			} else if len(line) >= shortestRef {
				longLines = append(longLines, line)
			}
			whole.WriteString(line)
		}
		if section.Name == "args" {
			launches = append(launches, launch{written: map[string]string{}})
		}
		launches[len(launches)-1].set(section.Name, whole.String())
	}
	return launches, nil
}

func (l *launch) set(section, text string) {
	switch section {
	case "args":
		l.args = strings.Split(strings.TrimSuffix(text, "\n"), "\t")
	case "exit":
		l.exitCode, _ = strconv.Atoi(strings.TrimSpace(text)) // The recording always has a number here.
	case "records":
		l.records = text
	case "log":
		l.log = text
	case "removed":
		l.removed = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	default:
		l.written[strings.TrimPrefix(section, filePrefix)] = text
	}
}

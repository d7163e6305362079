// Package actions talks to the Actions runner: workflow commands, outputs, the step summary
// and the job's context. It is shaped like sethvargo/go-githubactions, so that it can be swapped for it.
package actions

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// These are the runner's limits on one step. A composite action counts as one step.
const (
	MaxAnnotationsPerLevel = 10
	MaxSummaryBytes        = 1 << 20
)

// Action writes to the runner.
type Action struct {
	out    io.Writer
	env    map[string]string
	fields map[string]string
}

// New returns an Action that writes workflow commands to out.
func New(out io.Writer, env map[string]string) *Action { return &Action{out: out, env: env} }

// WithFieldsMap returns an Action whose messages have properties, such as file and line.
func (a *Action) WithFieldsMap(fields map[string]string) *Action {
	return &Action{out: a.out, env: a.env, fields: fields}
}

// Errorf makes an error annotation.
func (a *Action) Errorf(format string, args ...any) { a.command("error", fmt.Sprintf(format, args...)) }

// Warningf makes a warning annotation.
func (a *Action) Warningf(format string, args ...any) {
	a.command("warning", fmt.Sprintf(format, args...))
}

func (a *Action) command(name, message string) {
	inMessage := []string{"%", "%25", "\r", "%0D", "\n", "%0A"}
	inProperty := strings.NewReplacer(append(inMessage, ":", "%3A", ",", "%2C")...)
	var properties []string
	for _, key := range slices.Sorted(maps.Keys(a.fields)) {
		properties = append(properties, key+"="+inProperty.Replace(a.fields[key]))
	}
	head := strings.TrimSpace(name + " " + strings.Join(properties, ","))
	fmt.Fprintf(a.out, "::%s::%s\n", head, strings.NewReplacer(inMessage...).Replace(message))
}

// SetOutput sets a step output.
func (a *Action) SetOutput(name, value string) error {
	if !strings.ContainsAny(value, "\r\n") {
		return a.appendTo("GITHUB_OUTPUT", name+"="+value+"\n")
	}
	// The delimiter is random, so that nobody can craft a value that contains it.
	delimiter := rand.Text()
	return a.appendTo("GITHUB_OUTPUT", name+"<<"+delimiter+"\n"+value+"\n"+delimiter+"\n")
}

// AddStepSummary adds Markdown to the job's summary.
func (a *Action) AddStepSummary(markdown string) error {
	return a.appendTo("GITHUB_STEP_SUMMARY", markdown)
}

func (a *Action) appendTo(variable, text string) error {
	if a.env[variable] == "" {
		return nil
	}
	file, err := os.OpenFile(a.env[variable], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

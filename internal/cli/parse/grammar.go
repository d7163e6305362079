// Package parse reads a command line, the action's inputs, the environment and the config files into a command.
package parse

import (
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/kmp-test-action/kmp-test-action/internal/cli/compat"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
)

// Command is an entry in the program's table of commands.
type Command struct {
	Name, Help string
	// Example is the flags of a typical call.
	Example string
	Stage   session.Stage
	// New returns the command with no option set.
	New func() session.Command
}

// Grammar is the program's commands.
type Grammar []Command

// Named finds a command, in any letter case.
func (g Grammar) Named(name string) (Command, bool) {
	i := slices.IndexFunc(g, func(c Command) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return Command{}, false
	}
	return g[i], true
}

// globalFlags are those of every command.
type globalFlags struct {
	Common options.Common `embed:"" group:"Every command"`
	Compat compat.Global  `embed:""`
}

// parser builds kong's model of one command. Building all would slow every start.
// It uses no env tags: with them, kong would let the config beat the environment.
func (c Command) parser(global *globalFlags, command session.Command, dir string, more ...kong.Option) *kong.Kong {
	return newParser(global, dir, append(more, kong.DynamicCommand(c.Name, c.Help, "", command))...)
}

func newParser(global *globalFlags, dir string, more ...kong.Option) *kong.Kong {
	settings := []kong.Option{
		kong.Name("kmp-test"),
		kong.Writers(io.Discard, io.Discard),
		kong.NoDefaultHelp(),
		kong.NamedMapper("path", pathFrom(dir)),
	}
	return kong.Must(global, append(settings, more...)...)
}

// flags lists a command's own flags, and then those of every command.
func (c Command) flags() []*kong.Flag {
	model := c.parser(&globalFlags{}, c.New(), "").Model
	return slices.Concat(model.Children[0].Flags, model.Flags)
}

// pathFrom makes a path absolute. Kong's own mapper would start from the process's folder.
func pathFrom(dir string) kong.MapperFunc {
	return func(ctx *kong.DecodeContext, target reflect.Value) error {
		var path string
		if err := ctx.Scan.PopValueInto("string", &path); err != nil {
			return err
		}
		if path != "" && !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		target.SetString(path)
		return nil
	}
}

// groupsOf lists a struct, and all that it embeds for kong at any depth.
func groupsOf(pointer any) []any {
	groups := []any{pointer}
	for field, value := range reflect.ValueOf(pointer).Elem().Fields() {
		if _, embedded := field.Tag.Lookup("embed"); embedded {
			groups = append(groups, groupsOf(value.Addr().Interface())...)
		}
	}
	return groups
}

// groupOf returns a command's group of some type, which is empty when it has none.
func groupOf[T any](command session.Command) T {
	for _, group := range groupsOf(command) {
		if found, isIt := group.(*T); isIt {
			return *found
		}
	}
	return *new(T)
}

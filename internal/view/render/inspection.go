package render

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// inspection prints the blocks of the commands that run no test, and reports whether there was one.
func (t *terminal) inspection(r *result.Result) bool {
	switch {
	case r.Describe != nil && r.Describe.Mermaid != "":
		t.WriteString(r.Describe.Mermaid)
	case r.Describe != nil:
		t.description(r.Describe)
	case r.Update != nil:
		t.line(
			"This is %s, and the latest release is %s.%s",
			r.Update.Current,
			oneLine(r.Update.Latest),
			map[string]string{"installed": " It is now installed."}[r.Update.Action],
		)
	case r.Subject == result.OfPack && r.Evidence != nil && r.Tasks.Total == 0:
		t.line(
			"%s is whole: %s, sealed as %s.",
			oneLine(r.Evidence.File),
			count(r.Evidence.Members, "member"),
			r.Evidence.Seal,
		)
		if r.Evidence.Report != "" {
			t.line("Report: %s", oneLine(r.Evidence.Report))
		}
	case r.Info != nil:
		t.info(r.Info)
	case r.Clean != nil && len(r.Clean.Targets) == 0:
		t.line("There is nothing to delete.")
	case r.Clean != nil && r.Clean.DryRun:
		t.line(
			"Would delete %s bytes: %s",
			number(int(r.Clean.BytesInTargets)),
			some(r.Clean.Targets, len(r.Clean.Targets), oneLine),
		)
	case r.Clean != nil:
		t.line(
			"Deleted %s bytes: %s",
			number(int(r.Clean.BytesFreed)),
			some(r.Clean.Removed, len(r.Clean.Removed), oneLine),
		)
	case len(r.Written)+len(r.Checks) == 0:
		return false
	}
	for _, file := range r.Written {
		t.line("wrote %s", oneLine(file))
	}
	for _, check := range r.Checks {
		colour := map[string]string{result.CheckOK: green, result.CheckWarn: yellow, result.CheckFail: red}[check.Status]
		t.line("%s %s: %s", t.paint(colour, fmt.Sprintf("%-4s", check.Status)), check.Name, oneLine(check.Value))
		if check.Status == result.CheckWarn { // a failure is among the errors
			t.indented(check.Message)
		}
	}
	return true
}

func (t *terminal) description(d *result.Description) {
	all := func(names []string) string { return some(names, len(names), oneLine) }
	t.line("Gradle %s on Java %s", oneLine(d.Gradle), oneLine(d.Java))
	for _, module := range d.Modules {
		t.line("\n%s %s", oneLine(module.Name), t.paint(dim, oneLine(module.Type+" in "+module.Path)))
		if len(module.DependsOn) > 0 {
			t.line("    depends on: %s", all(module.DependsOn))
		}
		for _, testType := range sets.Keys(module.TestTasks) {
			t.line("    %s: %s", oneLine(testType), all(module.TestTasks[testType]))
		}
		if module.CoverageTask != "" {
			t.line("    coverage: %s", oneLine(module.CoverageTask))
		}
	}
}

func (t *terminal) info(info *result.Info) {
	row := func(name, value string) { t.line("%-14s %s", name, oneLine(value)) }
	file := func(p result.Presence) string { return p.Path + map[bool]string{false: " (not there)"}[p.Present] }
	tool := func(found *result.Tool) string {
		if found == nil {
			return "not found"
		}
		return found.Version + " " + found.Path
	}
	row("Host", info.Platform)
	row("Wrapper", file(info.Gradlew))
	if info.JDK != nil {
		row("JDK", info.JDK.Version+" "+info.JDK.Home)
	}
	for _, jdk := range info.JDKCatalogue {
		row("Installed JDK", jdk.Version+" "+jdk.Home)
	}
	row("Android SDK", tool(info.AndroidSDK))
	row("adb", tool(info.ADB))
	row("Chrome", tool(info.Chrome))
	row("Config", file(info.Config))
	row("User config", file(info.UserConfig))
	for _, setting := range info.Settings {
		t.line("--%s %s %s", setting.Flag, oneLine(setting.Value), t.paint(dim, "from "+oneLine(setting.Source)))
	}
}

var notInALabel = regexp.MustCompile(`[^\pL\pN_:. -]`)

// Mermaid draws the dependencies among some modules.
func Mermaid(modules []result.DescribedModule) string {
	var chart strings.Builder
	chart.WriteString("flowchart TD\n")
	nodes := map[string]int{}
	for i, module := range modules {
		nodes[module.Name] = i
		label := notInALabel.ReplaceAllStringFunc(
			module.Name,
			func(char string) string { return fmt.Sprintf("#%d;", []rune(char)[0]) },
		)
		fmt.Fprintf(&chart, "    m%d[\"%s\"]\n", i, label)
	}
	for i, module := range modules {
		for _, name := range module.DependsOn {
			if needed, shown := nodes[name]; shown {
				fmt.Fprintf(&chart, "    m%d --> m%d\n", i, needed)
			}
		}
	}
	return chart.String()
}

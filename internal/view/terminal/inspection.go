package terminal

import (
	"fmt"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// inspection prints the result of a command that runs no test, and reports whether this was such a result.
func (p *printer) inspection(r *result.Result) bool {
	switch {
	case r.Describe != nil && r.Describe.Mermaid != "":
		p.WriteString(r.Describe.Mermaid)
	case r.Describe != nil:
		p.description(r.Describe)
	case r.Update != nil:
		p.update(r.Update)
	case r.Subject == result.OfPack && r.Evidence != nil && r.Tasks.Total == 0:
		members := wording.Count(r.Evidence.Members, "member")
		p.line("%s is whole: %s, sealed as %s.", wording.OneLine(r.Evidence.File), members, r.Evidence.Seal)
		if r.Evidence.Report != "" {
			p.line("Report: %s", wording.OneLine(r.Evidence.Report))
		}
	case r.Info != nil:
		p.info(r.Info)
	case r.Clean != nil:
		p.cleaned(r.Clean)
	case len(r.Written)+len(r.Checks) == 0:
		return false
	}
	for _, file := range r.Written {
		p.line("wrote %s", wording.OneLine(file))
	}
	for _, check := range r.Checks {
		p.check(check)
	}
	return true
}

func (p *printer) update(update *result.Update) {
	installed := ""
	if update.Action == "installed" {
		installed = " It is now installed."
	}
	p.line("This is %s, and the latest release is %s.%s", update.Current, wording.OneLine(update.Latest), installed)
}

func (p *printer) cleaned(c *result.Cleaned) {
	switch {
	case len(c.Targets) == 0:
		p.line("There is nothing to delete.")
	case c.DryRun:
		p.line("Would delete %s bytes: %s", wording.Number(int(c.BytesInTargets)), all(c.Targets))
	default:
		p.line("Deleted %s bytes: %s", wording.Number(int(c.BytesFreed)), all(c.Removed))
	}
}

func (p *printer) check(check result.Check) {
	colours := map[string]string{result.CheckOK: green, result.CheckWarn: yellow, result.CheckFail: red}
	status := p.paint(colours[check.Status], fmt.Sprintf("%-4s", check.Status))
	p.line("%s %s: %s", status, check.Name, wording.OneLine(check.Value))
	// The message of a failed check is printed later, with the errors.
	if check.Status == result.CheckWarn {
		p.indented(check.Message)
	}
}

func (p *printer) description(d *result.Description) {
	p.line("Gradle %s on Java %s", wording.OneLine(d.Gradle), wording.OneLine(d.Java))
	for _, module := range d.Modules {
		p.line("\n%s %s", wording.OneLine(module.Name), p.paint(dim, wording.OneLine(module.Type+" in "+module.Path)))
		if len(module.DependsOn) > 0 {
			p.line("    depends on: %s", all(module.DependsOn))
		}
		for _, testType := range sets.Keys(module.TestTasks) {
			p.line("    %s: %s", wording.OneLine(testType), all(module.TestTasks[testType]))
		}
		if module.CoverageTask != "" {
			p.line("    coverage: %s", wording.OneLine(module.CoverageTask))
		}
	}
}

func (p *printer) info(info *result.Info) {
	row := func(name, value string) { p.line("%-14s %s", name, wording.OneLine(value)) }
	file := func(file result.Presence) string {
		if file.Present {
			return file.Path
		}
		return file.Path + " (not there)"
	}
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
		source := p.paint(dim, "from "+wording.OneLine(setting.Source))
		p.line("--%s %s %s", setting.Flag, wording.OneLine(setting.Value), source)
	}
}

package pipeline

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/command/doctor"
	"github.com/kmp-test-action/kmp-test-action/internal/command/scaffold"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/system/device"
	"github.com/kmp-test-action/kmp-test-action/internal/system/jdk"
	"github.com/kmp-test-action/kmp-test-action/internal/view/render"
)

// Provenance is where the settings came from.
type Provenance struct {
	ConfigPath, UserConfigPath string
	Settings                   []result.Setting
}

// wholeModel is the model for the commands that only look at it.
func (p *Pipeline) wholeModel(ctx context.Context) (*project.Model, error) {
	if err := p.build.Check(); err != nil {
		return nil, err
	}
	ctx, cancel := p.withTimeout(ctx)
	defer cancel()
	model, _, warning, err := p.model(ctx, false)
	if warning != nil {
		p.Result.Warnings = append(p.Result.Warnings, *warning)
	}
	return model, err
}

func (p *Pipeline) describe(ctx context.Context) error {
	model, err := p.wholeModel(ctx)
	if err != nil {
		return err
	}
	leftOut, err := plan.FilterModules(model, p.Selection.ModuleFilter)
	if err != nil {
		return err
	}
	if p.Result.Describe = doctor.Describe(model, leftOut); p.Mermaid {
		p.Result.Describe.Mermaid = render.Mermaid(p.Result.Describe.Modules)
	}
	return nil
}

func (p *Pipeline) info(ctx context.Context) *result.Info {
	machine := device.Machine{Env: p.Env, Host: p.Host}
	presence := func(path string) result.Presence {
		_, err := os.Stat(path)
		return result.Presence{Present: err == nil, Path: path}
	}
	found := func(path string) *result.Tool {
		if !presence(path).Present {
			return nil
		}
		return &result.Tool{Path: path}
	}
	info := &result.Info{
		Platform: string(
			p.Host,
		),
		Gradlew:      presence(p.build.Wrapper()),
		JDK:          jdk.At(p.build.JavaHome()),
		JDKCatalogue: jdk.Installed(p.Env),
		AndroidSDK:   found(machine.SDKRoot()),
		Chrome:       found(machine.Chrome()),
		Config: presence(
			p.Provenance.ConfigPath,
		),
		UserConfig: presence(p.Provenance.UserConfigPath),
		Settings:   []result.Setting{},
	}
	if p.Result.GradleConfig = p.build.Config(); !p.NoADB {
		info.ADB = machine.ADB(ctx)
	}
	for _, setting := range p.Provenance.Settings {
		setting.Value = p.redactor.String(setting.Value)
		info.Settings = append(info.Settings, setting)
	}
	return info
}

// testedLegs lists the legs that have tests to run.
func (p *Pipeline) testedLegs(model *project.Model) (legs []project.Leg) {
	for _, module := range model.Modules {
		for _, leg := range module.Legs {
			if p.workspace.MayHaveTests(module, leg) {
				legs = append(legs, leg)
			}
		}
	}
	return legs
}

func (p *Pipeline) doctor(ctx context.Context) error {
	facts := doctor.Facts{
		Info:           *p.info(ctx),
		Host:           p.Host,
		InGit:          p.workspace.Git != nil,
		SkipADB:        p.NoADB,
		JDKProblem:     p.jdkProblem,
		WrapperProblem: p.build.Check(),
	}
	if facts.JDKProblem == nil && facts.WrapperProblem == nil {
		if facts.Model, facts.ModelProblem = p.wholeModel(ctx); facts.ModelProblem == nil {
			facts.Legs = p.testedLegs(facts.Model)
		}
	}
	if len(p.GradleCommand) > 0 {
		facts.Gradlew.Path = strings.Join(p.GradleCommand, " ")
	}
	var err error
	p.Result.Checks, err = doctor.Examine(facts)
	return err
}

func (p *Pipeline) writeWorkflows(ctx context.Context) error {
	model, err := p.wholeModel(ctx)
	if err != nil {
		return err
	}
	build := scaffold.Build{Dir: p.workspace.Project, Java: model.Java, Legs: p.testedLegs(model), Branch: "main"}
	build.Checks = project.TaskNames(model.ChecksBesides(model.LegTasks()))
	if repo := p.workspace.Git; repo != nil && repo.DefaultBranch(ctx) != "" {
		build.Branch = strings.TrimPrefix(repo.DefaultBranch(ctx), "origin/")
	}
	p.Result.Written, err = scaffold.Write(filepath.Join(p.workspace.Root, ".github", "workflows"), build)
	return err
}

package inspect

import (
	"context"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/device"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/jdk"
)

// Info shows the tools that were found, and each setting with its source.
type Info struct {
	NoADB  bool           `everyday:"" name:"no-adb" sources:"input,env" help:"Do not start adb."`
	Gradle options.Gradle `embed:"" group:"Gradle"`
}

// Run implements session.Command.
func (i *Info) Run(ctx context.Context, s *session.Session) error {
	b, err := build.Open(s, i.Gradle, options.Machine{}, gradle.Extent{})
	if err != nil {
		return err
	}
	defer b.Close()
	s.Result.GradleConfig = b.Config()
	s.Result.Info = i.gather(ctx, s, b)
	for _, setting := range s.Provenance.Settings() {
		setting.Value = s.Redactor.String(setting.Value)
		s.Result.Info.Settings = append(s.Result.Info.Settings, setting)
	}
	return nil
}

func (i *Info) skipsADB(s *session.Session) bool { return i.NoADB || s.Config.SkipADB }

func (i *Info) gather(ctx context.Context, s *session.Session, b *build.Build) *result.Info {
	machine := device.Machine{Env: s.Env, Host: s.Host}
	info := &result.Info{
		Platform:     string(s.Host),
		Gradlew:      presenceOf(b.Wrapper()),
		JDK:          jdk.At(b.JavaHome()),
		JDKCatalogue: jdk.Installed(s.Env),
		AndroidSDK:   toolAt(machine.SDKRoot()),
		Chrome:       toolAt(machine.Chrome()),
		Config:       presenceOf(s.Provenance.ConfigPath),
		UserConfig:   presenceOf(s.Provenance.UserConfigPath),
		Settings:     []result.Setting{},
	}
	if !i.skipsADB(s) {
		info.ADB = machine.ADB(ctx)
	}
	return info
}

func presenceOf(path string) result.Presence {
	_, err := os.Stat(path)
	return result.Presence{Present: err == nil, Path: path}
}

func toolAt(path string) *result.Tool {
	if !presenceOf(path).Present {
		return nil
	}
	return &result.Tool{Path: path}
}

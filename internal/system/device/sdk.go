package device

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/shirou/gopsutil/v4/disk"

	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

const (
	// The emulator refuses to make its data partition with less than 7,373 MiB.
	neededBytes  = 7400 << 20
	installLimit = 20 * time.Minute
)

func (e *Emulator) imagePackage() string {
	abi := "x86_64"
	if e.Host == project.MacOS {
		abi = "arm64-v8a"
	}
	return fmt.Sprintf("system-images;android-%s;%s;%s", e.API, cmp.Or(e.Image, "google_apis"), abi)
}

// install returns the emulator's binary, once it and the system image are there and can be accelerated.
func (e *Emulator) install(ctx context.Context) (string, error) {
	binary, err := e.emulatorBinary(ctx)
	if err != nil {
		return "", err
	}
	e.OpenKVM(ctx)
	// Before the image, which is a large download.
	if said, err := e.output(ctx, binary, "-accel-check"); err != nil {
		return "", result.Errorf(
			result.KVMUnavailable,
			"The emulator cannot be accelerated here. Use an x64 Linux runner with KVM. It said: %s %v",
			bytes.Join(bytes.Fields(said), []byte(" ")),
			err,
		)
	}
	imageDir := filepath.Join(e.SDKRoot(), strings.ReplaceAll(e.imagePackage(), ";", "/"))
	if _, err := os.Stat(filepath.Join(imageDir, "package.xml")); err != nil {
		return binary, e.installPackage(ctx, e.imagePackage())
	}
	return binary, nil
}

// emulatorBinary finds the emulator, and installs it if the SDK has none.
func (e *Emulator) emulatorBinary(ctx context.Context) (string, error) {
	if binary, err := e.sdkTool("emulator", "emulator"); err == nil {
		return binary, nil
	}
	if err := e.installPackage(ctx, "emulator"); err != nil {
		return "", err
	}
	return e.sdkTool("emulator", "emulator")
}

// installPackage accepts licences only on a runner,
// where there is nobody to ask and the workflow has asked for the emulator.
func (m Machine) installPackage(ctx context.Context, name string) error {
	manager, err := m.sdkTool("cmdline-tools/latest/bin", "sdkmanager")
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, installLimit)
	defer cancel()
	// Two installs into one SDK spoil each other's files.
	lock := flock.New(filepath.Join(claimsDir(m.Env), "sdk.lock"))
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return err
	}
	defer lock.Close()
	install := proc.Command{Args: []string{manager, "--install", name}, Env: m.Env}
	if m.Env["CI"] != "" {
		install.Input = strings.Repeat("y\n", 20)
	}
	said, err := install.Output(ctx)
	if err == nil && bytes.Contains(said, []byte("license is not accepted")) { // it still exits with 0
		err = fmt.Errorf("its licence is not accepted; run sdkmanager --licenses")
	}
	switch {
	case err != nil && strings.Contains(err.Error(), "No space left"):
		return result.Errorf(
			result.DiskFull,
			"There is no room to install %s. Free some disk space before this step.",
			name,
		)
	case err != nil:
		return result.Errorf(
			result.InstrumentedSetupFailed,
			"sdkmanager could not install %s: %v. Check --api-levels and --system-image.",
			name,
			err,
		)
	}
	return nil
}

// OpenKVM gives the runner's user access to KVM.
// It does so only on GitHub's own runners, which are thrown away afterwards.
func (m Machine) OpenKVM(ctx context.Context) {
	sudo := lookPath(m.Env, "sudo")
	if sudo != "" && m.Host == project.Linux && m.Env["RUNNER_ENVIRONMENT"] == "github-hosted" {
		_, _ = m.output(ctx, sudo, "-n", "chmod", "0666", "/dev/kvm") // the emulator's own check says what is wrong
	}
}

func checkDisk(dir string, needed uint64) error {
	if usage, err := disk.Usage(dir); err == nil && usage.Free < needed {
		return result.Errorf(
			result.DiskFull,
			"The emulator needs %d MiB in %s, and %d are free. Free some disk space before this step.",
			needed>>20,
			dir,
			usage.Free>>20,
		)
	}
	return nil
}

package device

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

func (m Machine) simctlCommand(args ...string) []string {
	return append([]string{cmp.Or(lookPath(m.Env, "xcrun"), "xcrun"), "simctl"}, args...)
}

func (m Machine) simctl(ctx context.Context, args ...string) ([]byte, error) {
	return m.output(ctx, m.simctlCommand(args...)...)
}

var jdkArchitecture = regexp.MustCompile(`OS_ARCH="(\w+)"`)

// CheckJDK refuses an Intel JDK on an Apple chip. Kotlin takes the host from the JDK, and would skip every arm64 leg.
func (m Machine) CheckJDK(javaHome string) error {
	release, _ := os.ReadFile(filepath.Join(javaHome, "release")) // without it, a skipped leg is still an error
	arch := jdkArchitecture.FindSubmatch(release)
	if m.Host == project.MacOS && arch != nil && !slices.Contains([]string{"aarch64", "arm64"}, string(arch[1])) {
		return result.Errorf(
			result.JDKMismatch,
			"The JDK in %s is for %s, and this Mac's legs need one for arm64. Set JAVA_HOME to an arm64 JDK.",
			javaHome,
			arch[1],
		)
	}
	return nil
}

type runtime struct {
	Identifier, Name, Version string
	IsAvailable               bool
	SupportedDeviceTypes      []deviceType
}

type deviceType struct{ Identifier, Name, ProductFamily string }

// Simulator is an Apple simulator.
type Simulator struct {
	*claim
	udid string
}

// Simulator creates a simulator for ios, tvos or watchos. A wish is of the form "iPhone 16", "iPhone 16@18.2" or "@18".
func (m Machine) Simulator(ctx context.Context, family string, wishes []string) (*Simulator, error) {
	m.sweep(ctx)
	var listing struct{ Runtimes []runtime }
	text, err := m.simctl(ctx, "list", "runtimes", "--json")
	if err == nil {
		err = json.Unmarshal(text, &listing)
	}
	if err != nil {
		return nil, result.Errorf(
			result.SimulatorUnavailable,
			"simctl could not list the runtimes: %v. Install Xcode, and select it with xcode-select.",
			err,
		)
	}
	chosenRuntime, chosenType, err := choose(listing.Runtimes, family, wishes)
	if err != nil {
		return nil, err
	}
	var held *claim
	for slot := 0; held == nil && err == nil; slot++ {
		held, err = m.tryClaim(ctx, fmt.Sprint("simulator-", slot))
	}
	if err != nil {
		return nil, err
	}
	name := "kmp-test-" + rand.Text()
	err = held.note(created{Simulator: name})
	if err == nil {
		text, err = m.simctl(ctx, "create", name, chosenType.Identifier, chosenRuntime.Identifier)
	}
	if err != nil {
		held.Release(ctx)
		return nil, result.Errorf(
			result.SimulatorUnavailable,
			"simctl could not create an %s with %s: %v",
			chosenType.Name,
			chosenRuntime.Name,
			err,
		)
	}
	return &Simulator{held, string(bytes.TrimSpace(text))}, nil
}

// choose takes the newest runtime that can do what is wished for, and by default, its first phone, TV or watch.
func choose(runtimes []runtime, family string, wishes []string) (runtime, deviceType, error) {
	product := map[string]string{"ios": "iPhone", "tvos": "Apple TV", "watchos": "Apple Watch"}[family]
	var name, version string
	for _, wish := range wishes {
		wishedName, wishedVersion, _ := strings.Cut(wish, "@")
		wishedName = strings.TrimSpace(wishedName)
		if wishedName == "" || familyOf(wishedName) == family {
			name, version = wishedName, strings.TrimSpace(wishedVersion)
		}
	}
	runtimes = slices.DeleteFunc(runtimes, func(r runtime) bool {
		return !r.IsAvailable || !strings.HasPrefix(strings.ToLower(r.Name), family+" ")
	})
	slices.SortStableFunc(
		runtimes,
		func(a, b runtime) int { return slices.Compare(numbers(b.Version), numbers(a.Version)) },
	)
	var offered []string
	for _, r := range runtimes {
		var names []string
		for _, t := range r.SupportedDeviceTypes {
			if (version == "" || strings.HasPrefix(r.Version+".", version+".")) &&
				(strings.EqualFold(t.Name, name) || name == "" && t.ProductFamily == product) {
				return r, t, nil
			}
			names = append(names, t.Name)
		}
		offered = append(offered, fmt.Sprintf("%s (%s)", r.Name, strings.Join(names[:min(len(names), 6)], ", ")))
	}
	return runtime{}, deviceType{}, result.Errorf(
		result.SimulatorUnavailable,
		"No installed runtime has %s@%s. Change --simulator, or install one in Xcode. There is: %s.",
		cmp.Or(name, product),
		cmp.Or(version, "any version"),
		cmp.Or(strings.Join(offered, "; "), "none for "+family),
	)
}

func familyOf(deviceName string) string {
	switch name := strings.ToLower(deviceName); {
	case strings.HasPrefix(name, "apple tv"):
		return "tvos"
	case strings.HasPrefix(name, "apple watch"):
		return "watchos"
	}
	return "ios"
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // anything else sorts first
		parts = append(parts, n)
	}
	return parts
}

// ID implements Device.
func (s *Simulator) ID() string { return s.udid }

// Boot implements Device.
func (s *Simulator) Boot(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, s.BootLimit)
	defer cancel()
	// With -b it boots the simulator if need be, and then waits.
	_, err := proc.Command{Args: s.simctlCommand("bootstatus", s.udid, "-b"), Env: s.Env}.Output(waiting)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return result.Errorf(result.DeviceBootFailed,
		"The simulator did not boot within %s: %v. Raise --stall-timeout, or choose another --simulator.",
		s.BootLimit, err)
}

// Alive implements Device.
func (s *Simulator) Alive(ctx context.Context) bool {
	var listing struct {
		Devices map[string][]struct{ UDID, State string }
	}
	text, _ := s.simctl(ctx, "list", "devices", "--json")
	_ = json.Unmarshal(text, &listing) // no list is no booted device
	for _, devices := range listing.Devices {
		if slices.Contains(devices, struct{ UDID, State string }{s.udid, "Booted"}) {
			return true
		}
	}
	return false
}

// RunningTest implements Device. Gradle's test events say it instead.
func (s *Simulator) RunningTest(context.Context) string { return "" }

// Screenshot implements Device.
func (s *Simulator) Screenshot(ctx context.Context) ([]byte, error) {
	return s.SimulatorScreenshot(ctx, s.udid)
}

// SimulatorScreenshot photographs any booted simulator, by UDID or name. That changes nothing, and so needs no claim.
func (m Machine) SimulatorScreenshot(ctx context.Context, simulator string) ([]byte, error) {
	return throughFile(func(file string) error {
		_, err := m.simctl(ctx, "io", simulator, "screenshot", file)
		return err
	})
}

// throughFile returns what a tool writes to a PNG file in an empty folder.
func throughFile(write func(file string) error) ([]byte, error) {
	dir, err := os.MkdirTemp("", "kmp-test-frame")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := write(filepath.Join(dir, "frame.png")); err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(dir, "frame.png"))
}

// Log implements Device.
func (s *Simulator) Log(ctx context.Context) ([]byte, error) {
	return s.simctl(ctx, "spawn", s.udid, "log", "show", "--last", "2m", "--style", "compact")
}

// Hierarchy implements Device. simctl has none to give.
func (s *Simulator) Hierarchy(context.Context) ([]byte, error) { return nil, nil }

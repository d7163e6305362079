//go:build linux

package device

import (
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakedevices"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func simulatorsIn(lab fakedevices.Lab) int {
	entries, err := os.ReadDir(lab.Path("apple"))
	Must(lab.T, err)
	return len(entries)
}

func TestASimulatorIsTheNewestThatMeetsTheWish(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		family string
		wishes []string
		want   string
	}{
		"by default":                 {"ios", nil, "iPhone-16 .*iOS-18-2"},
		"by version":                 {"ios", []string{"@17"}, "iPhone-15 .*iOS-17-5"},
		"by name, in any case":       {"ios", []string{"Apple TV 4K", "iphone 15"}, "iPhone-15 .*iOS-18-2"},
		"with a wish for some other": {"tvos", []string{"iPhone 15"}, "Apple-TV-4K .*tvOS-18-2"},
	} {
		t.Run(name, func(t *testing.T) {
			machine, lab := newMachine(t)
			simulator, err := machine.Simulator(t.Context(), c.family, c.wishes)
			Must(t, err)
			defer simulator.Release(t.Context())
			Equal(t, "simulators created as "+c.want, lab.Calls("xcrun simctl create .*"+c.want), 1)
		})
	}
}

func TestAWishThatNoRuntimeMeetsListsWhatThereIs(t *testing.T) {
	t.Parallel()
	machine, _ := newMachine(t)
	_, err := machine.Simulator(t.Context(), "ios", []string{"iPhone 17"})
	Equal(t, "code", codeOf(err), result.SimulatorUnavailable)
	Contains(t, err.Error(), "iOS 18.2 (iPad Air, iPhone 16")
}

func TestASimulatorIsBootedAndDeleted(t *testing.T) {
	t.Parallel()
	machine, lab := newMachine(t)
	simulator, err := machine.Simulator(t.Context(), "ios", nil)
	Must(t, err)
	Equal(t, "it is alive before its boot", simulator.Alive(t.Context()), false)
	Must(t, simulator.Boot(t.Context()))
	Equal(t, "it is alive after its boot", simulator.Alive(t.Context()), true)
	simulator.Release(t.Context())
	Equal(t, "simulators left", simulatorsIn(lab), 0)
}

// It is not parallel, since a child that another test starts would hold the lock for a moment.
func TestTheNextRunDeletesOnlyWhatAKilledRunLeft(t *testing.T) {
	machine, lab := newMachine(t)
	lab.Write("apple/users-own/name", "iPhone")
	killed, err := machine.Simulator(t.Context(), "ios", nil)
	Must(t, err)
	running, err := machine.Simulator(t.Context(), "ios", nil)
	Must(t, err)
	defer running.Release(t.Context())
	Must(t, killed.lock.Close())

	machine.sweep(t.Context())
	Equal(t, "the killed run's is left", isThere(lab.Path("apple/"+killed.ID())), false)
	Equal(t, "simulators left", simulatorsIn(lab), 2)
}

func TestAnIntelJDKIsRefusedOnlyOnAnAppleChip(t *testing.T) {
	jdk := func(arch string) string {
		return NewDir(t, map[string]string{"release": `OS_ARCH="` + arch + `"`}).Root
	}
	Equal(t, "code", codeOf(Machine{Host: project.MacOS}.CheckJDK(jdk("x86_64"))), result.JDKMismatch)
	Must(t, Machine{Host: project.MacOS}.CheckJDK(jdk("aarch64")))
	Must(t, Machine{Host: project.MacOSX64}.CheckJDK(jdk("x86_64")))
}

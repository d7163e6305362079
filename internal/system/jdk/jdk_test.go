package jdk

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// neededBy asks about a build with this version of the wrapper and these gradle.properties.
func neededBy(t *testing.T, version, properties string) *Range {
	wrapper := "#distributionUrl=gradle-4.0-bin.zip\r\n" +
		"distributionUrl = https\\://example.invalid/gradle-" + version + "-all.zip\r\n"
	dir := NewDir(t, map[string]string{
		"gradle.properties":                        properties,
		"gradle/wrapper/gradle-wrapper.properties": wrapper,
	})
	return NeededBy(dir.Root, t.TempDir())
}

func TestWhatAWrapperNeeds(t *testing.T) {
	for _, want := range []Range{
		{Gradle: "8.11.1", Oldest: 8, Newest: 23},
		{Gradle: "8.14.3", Oldest: 8, Newest: 24},
		{Gradle: "9.0.0", Oldest: 17, Newest: 24},
		{Gradle: "9.3.1", Oldest: 17, Newest: 25},
		{Gradle: "9.4.0-rc-1", Oldest: 17},
		{Gradle: "10.0", Oldest: 17},
	} {
		t.Run(want.Gradle, func(t *testing.T) {
			Equal(t, "range", neededBy(t, want.Gradle, "# org.gradle.java.home=/x"), &want)
		})
	}
}

func TestABuildThatNamesItsJDKIsLeftToIt(t *testing.T) {
	Equal(t, "range", neededBy(t, "9.3.1", "\uFEFForg.gradle.java.home=/x"), nil)
}

func TestAReleaseFileDescribesItsJDK(t *testing.T) {
	home := NewDir(t, map[string]string{"release": "IMPLEMENTOR=\"Acme, Inc.\"\nJAVA_VERSION=\"1.8.0_402\"\n"}).Root
	Equal(t, "JDK", At(home), &result.JDK{Major: 8, Version: "1.8.0_402", Vendor: "Acme, Inc.", Home: home})
}

func TestTheNewestThatFitsIsChosen(t *testing.T) {
	// The versions are far in the future, so that no JDK of this machine fits.
	home := NewDir(t, map[string]string{
		".jdks/b/release":                   "JAVA_VERSION=\"91.0.2\"\r\n",
		".sdkman/candidates/java/c/release": `JAVA_VERSION="92-ea"`,
		".jdks/d/release":                   `JAVA_VERSION="93"`,
	})
	installed := func() []result.JDK { return Installed(map[string]string{"HOME": home.Root}) }
	chosen, err := Range{Oldest: 90, Newest: 92}.Choose(result.JDK{Major: 8}, installed)
	Must(t, err)
	Equal(t, "major version", chosen.Major, 92)
}

func TestNoJDKFits(t *testing.T) {
	installed := func() []result.JDK { return []result.JDK{{Major: 93}} }
	_, err := Range{Gradle: "99.0", Oldest: 94}.Choose(result.JDK{Major: 8}, installed)
	Contains(t, err.Error(), "runs on JDK 94 or later", "is JDK 8")
}

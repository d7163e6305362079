package jdk

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestWhatAWrapperNeeds(t *testing.T) {
	needs := func(version, properties string) *Range {
		return NeededBy(NewDir(t, map[string]string{
			"gradle.properties":                        properties,
			"gradle/wrapper/gradle-wrapper.properties": "#distributionUrl=gradle-4.0-bin.zip\r\ndistributionUrl = https\\://example.invalid/gradle-" + version + "-all.zip\r\n",
		}).Root, t.TempDir())
	}
	for version, want := range map[string][2]int{"8.11.1": {8, 23}, "8.14.3": {8, 24}, "9.0.0": {17, 24}, "9.3.1": {17, 25}, "9.4.0-rc-1": {17, 0}, "10.0": {17, 0}} {
		Equal(
			t,
			version,
			needs(version, "# org.gradle.java.home=/x"),
			&Range{Gradle: version, Oldest: want[0], Newest: want[1]},
		)
	}
	Equal(t, "a build that names its JDK", needs("9.3.1", "\uFEFForg.gradle.java.home=/x"), nil)
}

func TestTheNewestThatFitsIsChosen(t *testing.T) {
	home := NewDir(t, map[string]string{
		".jdks/a/release":                   `JAVA_VERSION="1.8.0_402"`,
		".jdks/b/release":                   "JAVA_VERSION=\"91.0.2\"\r\n",
		".sdkman/candidates/java/c/release": `JAVA_VERSION="92-ea"`,
		".jdks/d/release":                   `JAVA_VERSION="93"`,
	})
	installed := func() []result.JDK { return Installed(map[string]string{"HOME": home.Root}) }
	old := *At(home.Path(".jdks/a"))
	chosen, err := Range{Oldest: 90, Newest: 92}.Choose(old, installed)
	Must(t, err)
	Equal(t, "majors", []int{old.Major, chosen.Major}, []int{8, 92})
	_, err = Range{Gradle: "99.0", Oldest: 94}.Choose(old, installed)
	Contains(t, err.Error(), "runs on JDK 94 or later", "is JDK 8")
}

//go:build e2e && ship

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

// shell runs a script, with the tests' environment and more.
func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(clitest.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func TestShipEveryWayToInstall(t *testing.T) {
	const version = "1.0.7"
	source := NewDir(t, nil)
	CopyFromProject(source, ".", "")
	source.Commit()
	source.Git("remote", "add", "origin", "https://github.com/"+release.Repository())
	shell(t, source.Root, "chmod +x scripts/*.sh; scripts/prepare-release.sh "+version)
	source.Commit()
	source.Git("tag", "v"+version)
	served := release.URLVar + "=" + ServeRelease(t, source.Path("dist"), version)
	mainJob := func(t *testing.T, program string) {
		Contains(t, shell(t, basic(t).Root, program+" --version; "+program+" parallel"), version, "ok: 4 tests passed")
	}

	t.Run("the tagged commit builds the committed checksums, elsewhere", func(t *testing.T) {
		shell(
			t,
			t.TempDir(),
			"git clone -q "+source.Root+" . && scripts/build-release.sh && diff release.txt dist/release.txt",
		)
		Equal(t, "lines of release.txt", strings.Count(source.Read("release.txt"), "\n"), 9)
	})
	t.Run("the archive", func(t *testing.T) {
		to := NewDir(t, nil)
		shell(t, source.Root, "scripts/install.sh "+to.Root, served)
		mainJob(t, to.Path("kmp-test"))
		size := len(to.Read("kmp-test"))
		t.Logf("%.1f MB", float64(size)/1e6)
		Equal(
			t,
			"small, and without a test's libraries",
			[]any{
				size < 25e6,
				regexp.MustCompile(`kin-openapi|go-junit|go-cmp|tiktoken|goldmark|yaml`).
					FindString(shell(t, to.Root, "go version -m kmp-test")),
			},
			[]any{true, ""},
		)

		older := to.Path("older")
		shell(t, to.Root, "cp "+binary(t, "kmp-test")+" older && ./older update", served)
		Equal(t, "after update", SHA256(Dir{T: t, Root: "/"}.Read(older)), SHA256(to.Read("kmp-test")))
	})
	t.Run("the script for PowerShell", func(t *testing.T) {
		to := NewDir(
			t,
			map[string]string{"wrong/checksums.txt": SHA256("") + "  kmp-test_" + version + "_windows_amd64.tar.gz"},
		)
		shell(
			t,
			source.Root,
			"pwsh -NoProfile -File scripts/install.ps1 "+to.Path("bin"),
			served,
			"POWERSHELL_TELEMETRY_OPTOUT=1",
		)
		Contains(t, source.Read("release.txt"), "windows_amd64 "+SHA256(to.Read("bin/kmp-test.exe")))
		Contains(
			t,
			shell(
				t,
				source.Root,
				"cp dist/*windows_amd64.tar.gz "+to.Path(
					"wrong",
				)+"; ! pwsh -NoProfile -File scripts/install.ps1 "+to.Path(
					"other",
				),
				release.URLVar+"="+ServeRelease(t, to.Path("wrong"), version),
				"POWERSHELL_TELEMETRY_OPTOUT=1",
			),
			"checksum",
		)
	})
	t.Run("go install", func(t *testing.T) {
		home, module := NewDir(t, nil), "github.com/"+release.Repository()
		shell(
			t,
			home.Root,
			"GOPROXY=file://$(go env GOMODCACHE)/cache/download GOMODCACHE=$PWD/modules go install "+module+"/cmd/kmp-test@v"+version,
			"GOBIN="+home.Root,
			"GOPRIVATE="+module,
			"GONOSUMDB=*",
			"GOFLAGS=-modcacherw -trimpath",
			"CGO_ENABLED=0",
			"GIT_CONFIG_COUNT=1",
			"GIT_CONFIG_KEY_0=url.file://"+source.Root+".insteadOf",
			"GIT_CONFIG_VALUE_0=https://"+module,
		)
		mainJob(t, home.Path("kmp-test"))
	})
	t.Run("the action", func(t *testing.T) {
		c := newCI(t, basic(t))
		for _, file := range []string{"release.txt", "internal/system/release/release.go"} {
			c.home.Write("action/"+file, source.Read(file))
		}
		goBinary, err := exec.LookPath("go")
		Must(t, err)
		withoutGo := slices.DeleteFunc(
			filepath.SplitList(os.Getenv("PATH")),
			func(dir string) bool { _, err := os.Stat(filepath.Join(dir, "go")); return err == nil },
		)
		c.env = []string{served, "PATH=" + strings.Join(withoutGo, ":")}
		c.home.Append(
			"action/examples/workflows/single-job.yml",
			"      - run: '! command -v go || [ -n \"$WITH_GO\" ]'\n",
		)
		c.Git("checkout", "-q", "-b", "topic")
		run, _ := c.push("single-job.yml")
		Equal(t, "from the release, without "+goBinary, run.envelope.OK().Version, version)

		start := time.Now()
		shell(
			t,
			c.Root,
			"bash $GITHUB_ACTION_PATH/scripts/launch.sh",
			served,
			"GITHUB_ACTION_PATH="+c.home.Path("action"),
			"RUNNER_TEMP="+t.TempDir(),
			"GITHUB_OUTPUT=/dev/null",
		)
		t.Logf("the launcher takes %v", time.Since(start))

		c.home.Edit("action/internal/system/release/release.go", version, "1.0.8-changed")
		c.env = []string{served, "WITH_GO=1"}
		run, _ = c.push("single-job.yml")
		Equal(t, "from changed sources", run.envelope.OK().Version, "1.0.8-changed")
	})
	t.Run("the image", func(t *testing.T) {
		b, work := basic(t), NewDir(t, map[string]string{
			"registries.conf": "",
			"policy.json":     `{"default": [{"type": "insecureAcceptAnything"}]}`,
			"containers.conf": fmt.Sprintf(
				"[engine]\nhelper_binaries_dir = [%q]\n",
				os.Getenv("KMP_RIG")+"/ship/lib/podman",
			),
			// No registry is in reach, so this machine's Go plays the builder's image.
			"base/Dockerfile": "FROM scratch\nCOPY . /\nENV PATH=/goroot/bin GOMODCACHE=/modules GOCACHE=/cache GOPROXY=off GOFLAGS=-mod=mod\n",
			"base/tmp/keep":   "",
		})
		b.mustGradle("test", "jacocoTestReport")
		out := shell(t, work.Root, `
			cp -RL "$(go env GOROOT)" base/goroot && rm -rf base/goroot/test base/goroot/api && install -D /etc/ssl/certs/ca-certificates.crt base/etc/ssl/certs/ca-certificates.crt
			tool="buildah --root $PWD/root --runroot $PWD/run --storage-driver vfs --registries-conf registries.conf"
			limits="--isolation chroot --ulimit nofile=1024:1024 --ulimit nproc=1024:1024"
			$tool build -q $limits --pull=never --signature-policy policy.json -t go base
			$tool build -q $limits --pull=never --signature-policy policy.json --build-arg GO_IMAGE=go -v "$(go env GOMODCACHE):/modules" -v "$(go env GOCACHE):/cache" -t kmp-test `+source.Root+`
			$tool images
			$tool run --isolation chroot -v `+b.Root+`:/work "$($tool from $limits --pull=never --signature-policy policy.json kmp-test)" /kmp-test merge`, "CONTAINERS_CONF="+work.Path("containers.conf"))
		t.Log(out)
		Contains(t, out, "ok: 4 tests passed")
	})
}

func TestShipOnEachVersion(t *testing.T) {
	pinned := shop(t).JSON("plan").OK()
	for line := range strings.Lines(Dir{T: t, Root: ProjectRoot()}.Read("e2e/testdata/versions.txt")) {
		gradle, kotlin, _ := strings.Cut(strings.TrimSpace(line), " ")
		t.Run(gradle+"-"+kotlin, func(t *testing.T) {
			b := newBuild(t, "examples/shop", "", gradle)
			b.Edit("gradle/libs.versions.toml", "2.3.21", kotlin)
			planned := b.JSON("plan").OK()
			Equal(
				t,
				"legs, skips and warnings",
				[]any{planned.Planned(), planned.Skipped, planned.Warnings},
				[]any{pinned.Planned(), pinned.Skipped, []result.Problem{}},
			)
			b.Edit(money, "cents + other.cents", "cents - other.cents")
			e := b.JSON("parallel", "--module-filter", "money").Want(1, result.TestsFailed, result.ModuleFailed)
			Equal(
				t,
				"counts, line and coverage",
				[]any{counts(e), e.Failures()[0].Line, e.Coverage.Lines().Covered > 0},
				[]any{b.gradlesCounts(), 10, true},
			)
		})
	}
}

// The shop's iOS shard lands on Linux here, and must not pass for green.
func TestShipFromTheReadmeToAFirstComment(t *testing.T) {
	c := newCI(t, shop(t))
	c.Git("checkout", "-q", "-b", "topic")
	c.Write(
		".github/workflows/tests.yml",
		regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(c.home.Read("action/README.md"))[1],
	)
	c.home.Write("action/examples/workflows/pasted.yml", c.Read(".github/workflows/tests.yml"))
	run, _ := c.push("pasted.yml")
	Equal(t, "tests", run.envelope.Want(3, result.Incomplete, result.LegNotRun).Tests.Passed, 29)
	Contains(t, c.github.Comments[0].Body, "29 passed", "87.8%", "needs a macos runner")
}

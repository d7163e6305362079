package cli_test

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestNoSinkGetsASecret(t *testing.T) {
	t.Parallel()
	const key, password, inURL = "staging/Kx81+q", "st0re]]>Pw55", "dbWord-7Yt"
	j := pullRequest(t)
	j.Call = j.With("API_KEY_STAGING="+key, "ORG_GRADLE_PROJECT_storePass="+password,
		"DATABASE_URL=postgres://app:"+inURL+"@db/shop")
	basicAuth := base64.StdEncoding.EncodeToString([]byte("me:" + key))
	said := strings.Join([]string{key, url.QueryEscape(key), basicAuth, password, inURL}, " ")
	output := "<system-out><![CDATA[" + strings.ReplaceAll(said, "]]>", "]]]]><![CDATA[>") + "]]></system-out>"
	j.Write(junitFile, Suite(failing("uses "+key, said, 3), output))

	files := strings.Fields("--evidence run.zip --html run.html --merged-junit run.xml --events events")
	e := j.JSON(append([]string{"merge"}, files...)...)
	e.Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "cause", e.Failures()[0].Cause, "*** *** bWU6*** *** ***")
	posted, err := json.Marshal(map[string]any{"checks": j.github.Checks, "comments": j.github.Comments})
	Must(t, err)
	Contains(t, string(posted), "bWU6***")

	sinks := clitest.Unzip(t, j.Path("run.zip"))
	sinks["GitHub"] = string(posted)
	sinks["the summary"] = j.runner.Read("summary")
	sinks["the log"] = e.Output.Stdout + e.Output.Stderr
	for _, file := range []string{"run.html", "run.xml", "events", ".kmp-test-runner/envelope.json"} {
		sinks[file] = j.Read(file)
	}
	for sink, text := range sinks {
		for _, part := range []string{"Kx81", "Pw55", "dbWord", basicAuth[4:16]} {
			if strings.Contains(text, part) {
				t.Errorf("%s holds %s", sink, part)
			}
		}
	}
}

func TestACommonValueLeavesAFailureItsNameAndPlace(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"demo", "test", "Test", "1"} {
		t.Run(value, func(t *testing.T) {
			c := project(t).With("VALUE=" + value)
			c.Write(junitFile, Suite(failing("test1", "got "+value, 11)))
			failure := c.JSON("merge", "--redact", "VALUE").Failures()[0]
			Equal(t, "test", failure.Test, "demo.SumsTest.test1")
			Equal(t, "cause", failure.Cause, "got ***")
			Equal(t, "place", failure.Place, result.Place{File: testFile, Line: 11})
		})
	}
}

func TestQuarantineFindsATestWhoseNameIsMasked(t *testing.T) {
	t.Parallel()
	c := project(t).With("VALUE=test")
	c.Write(junitFile, Suite(failing("a test of sums", "no", 3)))
	c.Write(".kmp-test-runner.json",
		`{"quarantine": [{"test": "SumsTest#a test of sums", "reason": "Known", "expires": "2999-01-01"}]}`)
	Equal(t, "quarantined", c.JSON("merge", "--redact", "VALUE").OK().Tests.Quarantined, 1)
}

func TestSecretsAreMasked(t *testing.T) {
	t.Parallel()
	c := project(t).With("DEPLOY_TOKEN=tok-12345678", "PIN=4711")
	c.Write(junitFile, Suite(failing("uses tok-12345678", "got tok-12345678 and 4711", 3)))
	e := c.JSON("merge", "--redact", "PIN")
	Equal(t, "cause", e.Failures()[0].Cause, "got *** and ***")
	if all := e.Output.Stdout + c.Read(".kmp-test-runner/envelope.json"); strings.Contains(all, "tok-1234") {
		t.Error("the secret was kept")
	}
}

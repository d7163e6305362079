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
	const key, password, inURL = "staging/Kx81+q", "st0re]]>Pw55", "dbWord-7Yt"
	j := pullRequest(t)
	j.Call = j.With("API_KEY_STAGING="+key, "ORG_GRADLE_PROJECT_storePass="+password,
		"DATABASE_URL=postgres://app:"+inURL+"@db/shop")
	basicAuth := base64.StdEncoding.EncodeToString([]byte("me:" + key))
	said := strings.Join([]string{key, url.QueryEscape(key), basicAuth, password, inURL}, " ")
	output := "<system-out><![CDATA[" + strings.ReplaceAll(said, "]]>", "]]]]><![CDATA[>") + "]]></system-out>"
	j.Write(junitFile, Suite(failing("uses "+key, said, 3), output))

	e := j.JSON(
		"merge",
		"--evidence",
		"run.zip",
		"--html",
		"run.html",
		"--merged-junit",
		"run.xml",
		"--events",
		"events",
	)
	e.Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "cause", e.Failures()[0].Cause, "*** *** bWU6*** *** ***")
	posted, err := json.Marshal([]any{j.github.Checks, j.github.Comments})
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
	c := project(t).With("VALUE=test")
	c.Write(junitFile, Suite(failing("a test of sums", "no", 3)))
	c.Write(".kmp-test-runner.json",
		`{"quarantine": [{"test": "SumsTest#a test of sums", "reason": "Known", "expires": "2999-01-01"}]}`)
	Equal(t, "quarantined", c.JSON("merge", "--redact", "VALUE").OK().Tests.Quarantined, 1)
}

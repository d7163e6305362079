// Package options declares every option once, in groups that commands put together. Each field yields a flag,
// an action input, a KMP_TEST_ variable and a config key. action.yml and the reference are generated from them.
//
// Three tags are our own:
//   - sources says where else than a flag a value may come from. What names a program, a runner or a place on
//     disk never comes from the repository's config, which a pull request can edit.
//   - action-default is the input's default in action.yml.
//   - everyday puts a flag into the short help.
//
// A field with type:"path" holds an absolute path, or "" when it is not set.
package options

import "strings"

// Common is for every command.
type Common struct {
	ProjectRoot string `everyday:"" type:"path" default:"." placeholder:"DIR" sources:"input,env" help:"Folder of the Gradle build."`
	JSON        bool   `everyday:"" name:"json" sources:"input,env" help:"Print only the result, as one line of JSON."`
	Verbosity   Word   `everyday:"" default:"summary" placeholder:"LEVEL" help:"How much is printed: none, summary or full."`
	Color       Word   `default:"auto" placeholder:"WHEN" sources:"input,env" help:"always, never, or auto for colour on a terminal without NO_COLOR."`
	Name        string `placeholder:"NAME" sources:"input,env" help:"Name of this suite, when a workflow has several. Give every job of a suite the same one."`
	Out         string `type:"path" placeholder:"DIR" sources:"input,env" help:"Folder for the plan, the shard folder or the envelope. By default it is in .kmp-test-runner."`
	History     string `type:"path" placeholder:"DIR" sources:"input,env" help:"Folder that keeps the default branch's figures, task times and green results. Left empty, the action keeps one in the Actions cache."`
	Redact      List   `placeholder:"NAME" help:"More environment variables whose values are masked in all that is stored or posted."`
	GitHubToken string `name:"github-token" placeholder:"TOKEN" sources:"input,env" action-default:"${{ github.token }}" help:"Token for the check run, the comment and fetching the base. The command line falls back to GITHUB_TOKEN."`
}

// Check implements Checked.
func (o *Common) Check(c *Checker) {
	c.OneOf("--verbosity", string(o.Verbosity), "none", "summary", "full")
	c.OneOf("--color", string(o.Color), "auto", "always", "never")
}

// DryRun stops before anything is changed.
type DryRun struct {
	Enabled bool `everyday:"" name:"dry-run" sources:"input,env" help:"Print what would be done, and do nothing."`
}

// Stream is the events of a run.
type Stream struct {
	Events string `type:"path" placeholder:"FILE" sources:"input,env" help:"Write the run's events to this file as they happen, one line of JSON each."`
}

// Comparison is what changes are measured against.
type Comparison struct {
	Base string `everyday:"" placeholder:"REF" sources:"input,env" help:"Branch or commit to compare with. By default the pull request's base, or else the default branch."`
}

// Check implements Checked.
func (o *Comparison) Check(c *Checker) {
	if strings.HasPrefix(o.Base, "-") || strings.ContainsAny(o.Base, ": \n") {
		c.Add("--base", "%q is not a branch or a commit.", o.Base)
	}
}

// PlanFile names a plan.
type PlanFile struct {
	Path string `everyday:"" name:"plan" type:"path" placeholder:"FILE" sources:"input,env" help:"The plan.json to follow. Left empty, the action downloads the plan job's."`
}

// Results names downloaded results.
type Results struct {
	Dir string `everyday:"" name:"results" type:"path" placeholder:"DIR" sources:"input,env" help:"Folder to search for shard folders, or for publish, envelopes. Left empty, the action downloads them."`
}

// Views is the files that show a result.
type Views struct {
	Evidence    string `type:"path" placeholder:"FILE" sources:"input,env" help:"Where to write the evidence pack. By default it is beside the envelope, and a merge without a plan writes none."`
	HTML        string `everyday:"" name:"html" type:"path" placeholder:"FILE" sources:"input,env" help:"Write the HTML report here."`
	Badge       string `type:"path" placeholder:"FILE" sources:"input,env" help:"Write an SVG coverage badge here."`
	MergedJUnit string `name:"merged-junit" type:"path" placeholder:"FILE" sources:"input,env" help:"Write all tests as one JUnit file here."`
}

// Files lists the files that are asked for, with "" for the others.
func (v Views) Files() []string { return []string{v.Evidence, v.HTML, v.Badge, v.MergedJUnit} }

package actions

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// MatrixIndexVar is set by action.yml, since the runner has no variable for a job's place in its matrix.
const MatrixIndexVar = "KMP_TEST_MATRIX_INDEX"

// Context is the workflow run that this process is part of.
type Context struct {
	EventName, Repository, SHA, Ref string
	ServerURL, APIURL               string
	// Workflow is the workflow's name and file, and Job the job's id and place in its matrix.
	Workflow, Job string
	RunID         int64
	Attempt       int
	Event         Event
}

// Event is the parts of an event's payload that matter here.
type Event struct {
	Repository struct {
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
	PullRequest *struct {
		Number         int `json:"number"`
		Head, Base     struct{ SHA string }
		Merged         bool   `json:"merged"`
		MergeCommitSHA string `json:"merge_commit_sha"`
	} `json:"pull_request"`
	MergeGroup *struct {
		BaseSHA string `json:"base_sha"`
	} `json:"merge_group"`
	Workflow    struct{ Name string } `json:"workflow"`
	WorkflowRun *WorkflowRun          `json:"workflow_run"`
}

// WorkflowRun is the run that started a workflow_run job. Unlike its artifacts, it comes from GitHub.
type WorkflowRun struct {
	ID                            int64
	Attempt                       int `json:"run_attempt"`
	Name, Path, Event, Conclusion string
	HeadSHA                       string `json:"head_sha"`
	HeadBranch                    string `json:"head_branch"`
	HeadRepository                struct {
		FullName string `json:"full_name"`
	} `json:"head_repository"`
}

// Context reads the runner's variables and the event. It is nil outside a workflow.
func (a *Action) Context() (*Context, error) {
	env := a.env
	if env["GITHUB_ACTIONS"] != "true" {
		return nil, nil //nolint:nilnil // Running outside a workflow is not an error.
	}
	c := &Context{
		EventName:  env["GITHUB_EVENT_NAME"],
		Repository: env["GITHUB_REPOSITORY"],
		SHA:        env["GITHUB_SHA"],
		Ref:        env["GITHUB_REF"],
		ServerURL:  strings.TrimSuffix(cmp.Or(env["GITHUB_SERVER_URL"], "https://github.com"), "/"),
		APIURL:     env["GITHUB_API_URL"],
		Job:        env["GITHUB_JOB"],
	}
	c.Workflow = workflowKey(env["GITHUB_WORKFLOW"], strings.TrimPrefix(env["GITHUB_WORKFLOW_REF"], c.Repository+"/"))
	if index := env[MatrixIndexVar]; index != "" && index != "0" {
		c.Job += "-" + index
	}
	c.RunID, _ = strconv.ParseInt(env["GITHUB_RUN_ID"], 10, 64) // Without an id, the run counts as the oldest.
	c.Attempt = Attempt(env)
	if path := env["GITHUB_EVENT_PATH"]; path != "" {
		payload, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(payload, &c.Event)
		}
		if err != nil {
			return c, fmt.Errorf("the event in GITHUB_EVENT_PATH cannot be read: %w", err)
		}
	}
	return c, nil
}

// Attempt returns the number of the run's attempt, which starts at 1 and rises with each re-run.
func Attempt(env map[string]string) int {
	attempt, _ := strconv.Atoi(env["GITHUB_RUN_ATTEMPT"])
	return max(attempt, 1)
}

func workflowKey(name, file string) string {
	file, _, _ = strings.Cut(file, "@")
	return name + " " + file
}

// TriggeringWorkflow returns the value that Context.Workflow had in the run that started this workflow_run job.
func (c *Context) TriggeringWorkflow() string {
	return workflowKey(cmp.Or(c.Event.Workflow.Name, c.Event.WorkflowRun.Name), c.Event.WorkflowRun.Path)
}

// OnDefaultBranch reports whether the run tests the default branch itself. Events about pull
// requests and other runs can have its ref too, while the checkout holds anyone's code.
func (c *Context) OnDefaultBranch() bool {
	own := c.EventName == "push" || c.EventName == "workflow_dispatch"
	return c.EventName == "schedule" || own && c.Ref == "refs/heads/"+c.DefaultBranch()
}

// DefaultBranch is the repository's default branch.
func (c *Context) DefaultBranch() string { return cmp.Or(c.Event.Repository.DefaultBranch, "main") }

package fakegithub

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"
)

// CheckRun is a check run, with every annotation that it was sent.
type CheckRun struct {
	ID         int    `json:"id"`
	Name       string `json:"name"`
	HeadSHA    string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`
	Output     Output `json:"output"`
}

// Output is what a check run shows.
type Output struct {
	Title       string       `json:"title"`
	Summary     string       `json:"summary"`
	Annotations []Annotation `json:"annotations,omitempty"`
	Count       int          `json:"annotations_count"`
}

// Annotation is an annotation of a check run.
type Annotation struct {
	Path        string `json:"path"`
	StartLine   int    `json:"start_line"`
	EndLine     int    `json:"end_line"`
	StartColumn int    `json:"start_column"`
	EndColumn   int    `json:"end_column"`
	Level       string `json:"annotation_level"`
	Title       string `json:"title"`
	Message     string `json:"message"`
	RawDetails  string `json:"raw_details"`
}

// Comment is a comment on a pull request. Its id must be its place in Server.Comments, from 1.
type Comment struct {
	ID   int    `json:"id"`
	Pull int    `json:"-"`
	Body string `json:"body"`
	User User   `json:"user"`
}

// User is a comment's author.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// Pull is an open pull request. Label is owner:branch.
type Pull struct {
	Number     int
	Label, SHA string
}

func (s *Server) route() {
	s.handle("POST /check-runs", s.createCheck)
	s.handle("PATCH /check-runs/{id}", s.updateCheck)
	s.handle("GET /check-runs/{id}", s.getCheck)
	s.handle("GET /commits/{sha}/check-runs", s.listChecks)
	s.handle("GET /issues/{pull}/comments", s.listComments)
	s.handle("POST /issues/{pull}/comments", s.createComment)
	s.handle("PATCH /issues/comments/{id}", s.updateComment)
	s.handle("GET /pulls", s.listPulls)
	s.mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) { refuse(w, Forbidden) })
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { s.reject(w, r, errors.New("no such route")) })
}

// check holds an output to the limits that GitHub's API description leaves out.
func (o Output) check() error {
	if o.Title == "" || o.Summary == "" || len(o.Summary) > 65535 || len(o.Annotations) > 50 {
		return fmt.Errorf("an output has the title %q, a summary of %d bytes and %d annotations",
			o.Title, len(o.Summary), len(o.Annotations))
	}
	for _, a := range o.Annotations {
		switch {
		case a.Path == "" || a.Path[0] == '/' || a.Message == "" || a.StartLine < 1 || a.EndLine < a.StartLine,
			len(a.Message) > 64<<10 || len(a.RawDetails) > 64<<10 || utf8.RuneCountInString(a.Title) > 255,
			a.StartColumn+a.EndColumn > 0 && a.StartLine != a.EndLine,
			!slices.Contains([]string{"notice", "warning", "failure"}, a.Level):
			return fmt.Errorf("an annotation is invalid: %+v", a)
		}
	}
	return nil
}

func (s *Server) createCheck(_ http.ResponseWriter, r *http.Request) (any, error) {
	var run CheckRun
	if err := decode(r, &run); err != nil {
		return nil, err
	}
	if err := run.Output.check(); err != nil {
		return nil, err
	}
	if run.Name == "" || len(run.HeadSHA) != 40 || run.Status == "completed" && run.Conclusion == "" {
		return nil, errors.New("a check run lacks its name, commit or conclusion")
	}
	run.ID = len(s.Checks) + 1
	run.Output.Count = len(run.Output.Annotations)
	s.Checks = append(s.Checks, &run)
	return run, nil
}

func (s *Server) getCheck(_ http.ResponseWriter, r *http.Request) (any, error) {
	return byID(r, s.Checks)
}

// updateCheck takes no status or conclusion, which a workflow's token may not change.
func (s *Server) updateCheck(_ http.ResponseWriter, r *http.Request) (any, error) {
	var update struct {
		Name   string
		Output Output
	}
	run, missing := byID(r, s.Checks)
	if missing != nil {
		return nil, missing
	}
	if err := decode(r, &update); err != nil {
		return nil, err
	}
	if err := update.Output.check(); err != nil {
		return nil, err
	}
	update.Output.Annotations = append(run.Output.Annotations, update.Output.Annotations...)
	update.Output.Count = len(update.Output.Annotations)
	run.Output = update.Output
	return map[string]int{"id": run.ID}, nil
}

func (s *Server) listChecks(w http.ResponseWriter, r *http.Request) (any, error) {
	runs, err := page(w, r, slices.DeleteFunc(slices.Clone(s.Checks), func(run *CheckRun) bool {
		return run.HeadSHA != r.PathValue("sha") || run.Name != cmp.Or(r.URL.Query().Get("check_name"), run.Name)
	}))
	return map[string]any{"total_count": len(runs), "check_runs": runs}, err
}

func (s *Server) listComments(w http.ResponseWriter, r *http.Request) (any, error) {
	onOtherPull := func(c *Comment) bool { return strconv.Itoa(c.Pull) != r.PathValue("pull") }
	return page(w, r, slices.DeleteFunc(slices.Clone(s.Comments), onOtherPull))
}

func commentBody(r *http.Request) (string, error) {
	var comment struct{ Body string }
	if err := decode(r, &comment); err != nil || comment.Body == "" || len(comment.Body) > 65536 {
		return "", cmp.Or(err, fmt.Errorf("a comment has %d bytes", len(comment.Body)))
	}
	return comment.Body, nil
}

func (s *Server) createComment(_ http.ResponseWriter, r *http.Request) (any, error) {
	body, bodyErr := commentBody(r)
	pull, pullErr := strconv.Atoi(r.PathValue("pull"))
	if err := cmp.Or(bodyErr, pullErr); err != nil {
		return nil, err
	}
	comment := &Comment{
		ID:   len(s.Comments) + 1,
		Pull: pull,
		Body: body,
		User: User{Login: "github-actions[bot]", Type: "Bot"},
	}
	s.Comments = append(s.Comments, comment)
	return comment, nil
}

func (s *Server) updateComment(_ http.ResponseWriter, r *http.Request) (any, error) {
	comment, missing := byID(r, s.Comments)
	body, bodyErr := commentBody(r)
	if err := cmp.Or(missing, bodyErr); err != nil {
		return nil, err
	}
	comment.Body = body
	return comment, nil
}

func (s *Server) listPulls(w http.ResponseWriter, r *http.Request) (any, error) {
	var pulls []any
	for _, pull := range s.Pulls {
		if pull.Label == cmp.Or(r.URL.Query().Get("head"), pull.Label) {
			head := map[string]string{"sha": pull.SHA, "label": pull.Label}
			pulls = append(pulls, map[string]any{"number": pull.Number, "head": head})
		}
	}
	return page(w, r, pulls)
}

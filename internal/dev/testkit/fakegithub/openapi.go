package fakegithub

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
)

// DescriptionVar names the file with GitHub's OpenAPI description. The full test run sets it.
// Without it, only the stand-in's own checks apply.
const DescriptionVar = "KMP_TEST_GITHUB_OPENAPI"

var (
	usedPaths = regexp.MustCompile(`^/user$|^/repos/\{owner\}/\{repo\}/` +
		`(check-runs.*|commits/\{ref\}/check-runs|issues/.*comments(/\{comment_id\})?|pulls)$`)
	reference = regexp.MustCompile(`"#/components/(\w+)/([^"]+)"`)
)

// router keeps only the paths in use and what they refer to, since loading the whole description takes 640 MB.
var router = sync.OnceValues(func() (routers.Router, error) {
	text, err := os.ReadFile(os.Getenv(DescriptionVar))
	if err != nil {
		return nil, err
	}
	var whole struct {
		Paths      map[string]json.RawMessage
		Components map[string]map[string]json.RawMessage
	}
	if err := json.Unmarshal(text, &whole); err != nil {
		return nil, err
	}
	maps.DeleteFunc(whole.Paths, func(path string, _ json.RawMessage) bool { return !usedPaths.MatchString(path) })
	components := map[string]map[string]json.RawMessage{}
	var keep func(json.RawMessage)
	keep = func(node json.RawMessage) {
		for _, ref := range reference.FindAllStringSubmatch(string(node), -1) {
			kind, name := ref[1], ref[2]
			if components[kind] == nil {
				components[kind] = map[string]json.RawMessage{}
			}
			if components[kind][name] == nil {
				components[kind][name] = whole.Components[kind][name]
				keep(components[kind][name])
			}
		}
	}
	for _, path := range whole.Paths {
		keep(path)
	}
	pruned, err := json.Marshal(map[string]any{"openapi": "3.0.3", "paths": whole.Paths, "components": components})
	if err != nil {
		return nil, err
	}
	description, err := openapi3.NewLoader().LoadFromData(pruned)
	if err != nil {
		return nil, err
	}
	return gorillamux.NewRouter(description)
})

func validate(r *http.Request, body []byte) error {
	if r.Header.Get("Authorization") != "Bearer "+Token {
		return errors.New("the token is wrong")
	}
	if os.Getenv(DescriptionVar) == "" {
		return nil
	}
	routes, err := router()
	if err != nil {
		return err
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	route, parameters, err := routes.FindRoute(r)
	if err != nil {
		return err
	}
	return openapi3filter.ValidateRequest(r.Context(), &openapi3filter.RequestValidationInput{
		Request:    r,
		PathParams: parameters,
		Route:      route,
		Options: &openapi3filter.Options{
			AuthenticationFunc:  openapi3filter.NoopAuthenticationFunc,
			SkipSettingDefaults: true,
		},
	})
}

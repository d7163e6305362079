package main

import (
	"encoding/json"
	"reflect"
	"regexp"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const dialect = "https://json-schema.org/draft/2020-12/schema"

func schemaOf[T any](title string) (string, error) {
	status := &jsonschema.Schema{Type: "string"}
	for _, value := range result.Statuses() {
		status.Enum = append(status.Enum, string(value))
	}
	enums := map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[result.Status](): status}
	schema, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: enums})
	if err != nil {
		return "", err
	}
	schema.Schema, schema.Title = dialect, title
	text, err := json.MarshalIndent(schema, "", "  ")
	// Fields are added without a new schema version, so readers must allow them.
	return regexp.MustCompile(`,\n *"additionalProperties": false`).ReplaceAllString(string(text), "") + "\n", err
}

type properties = map[string]*jsonschema.Schema

// closed is an object that allows no other keys.
func closed(known properties, required ...string) *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:                 "object",
		Properties:           known,
		Required:             required,
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
}

// configSchema is for editors, so it has each key in its one documented spelling.
func configSchema() (string, error) {
	defaults := properties{}
	for _, option := range cli.Commands().Options() {
		if option.ConfigKey != "" {
			defaults[option.ConfigKey] = &jsonschema.Schema{
				Types:       []string{"string", "number", "boolean", "array"},
				Description: option.Help,
			}
		}
	}
	gates := properties{}
	for field := range reflect.TypeFor[options.CoverageGates]().Fields() {
		gates[field.Tag.Get("json")] = defaults[field.Tag.Get("json")]
	}
	list := &jsonschema.Schema{Types: []string{"array", "string"}}
	text := &jsonschema.Schema{Type: "string"}
	date := &jsonschema.Schema{Type: "string", Format: "date"}
	quarantined := closed(properties{"test": text, "reason": text, "expires": date}, "test", "reason", "expires")
	schema := closed(properties{
		"$schema":        text,
		"defaults":       closed(defaults),
		"allowSkipped":   list,
		"allowUnchecked": list,
		"skip":           closed(properties{"desktop": list, "android": list, "ios": list, "macos": list}),
		"moduleGates":    {Type: "object", AdditionalProperties: closed(gates)},
		"quarantine":     {Type: "array", Items: quarantined},
	})
	schema.Schema, schema.Title = dialect, parse.ConfigName
	encoded, err := json.MarshalIndent(schema, "", "  ")
	return string(encoded) + "\n", err
}

package impact

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// IsCatalog reports whether a file is a version catalog.
func IsCatalog(file string) bool { return strings.HasSuffix(file, ".versions.toml") }

// A version that is looked up by a computed name could be any.
var computedLookup = regexp.MustCompile(`findVersion\(\s*([^"'\s]|"[^"]*\$)|versionAliases`)

// AddCatalog adds an edit to a version catalog. Only an edit that provably moves nothing but
// libraries on known classpaths spares any task. buildLogic is the text of all scripts and plugins.
func (a *Affected) AddCatalog(file, before, after, buildLogic string) {
	libraries, reason := changedLibraries(before, after, buildLogic)
	if reason != "" {
		a.addEverything(file + " changed " + reason)
		return
	}
	for _, library := range libraries {
		a.addLibrary(file, library)
	}
}

func (a *Affected) addLibrary(file, library string) {
	reason := library + " changed in " + file
	found := false
	for _, classpath := range a.m.model.Classpaths {
		if a.m.model.Module(classpath.Module) != nil && slices.Contains(classpath.Libraries, library) {
			found = true
			a.addClasspath(classpath, reason)
		}
	}
	if !found {
		a.addEverything(reason + ", and is on no known classpath")
	}
}

type catalog struct {
	Versions, Libraries, Plugins, Bundles map[string]any
}

func parseCatalog(text string) (catalog, error) {
	var parsed catalog
	err := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\uFEFF")), &parsed)
	return parsed, err
}

// changedLibraries returns the libraries whose entries changed, or else why the edit can affect more than libraries.
func changedLibraries(before, after, buildLogic string) (libraries []string, reason string) {
	old, oldErr := parseCatalog(before)
	now, nowErr := parseCatalog(after)
	if oldErr != nil || nowErr != nil {
		return nil, "and could not be read"
	}
	if !reflect.DeepEqual(old.Plugins, now.Plugins) || !reflect.DeepEqual(old.Bundles, now.Bundles) {
		return nil, "a plugin or a bundle"
	}
	aliases := differing(old.Libraries, now.Libraries)
	for _, version := range differing(old.Versions, now.Versions) {
		users := referring(now.Libraries, version)
		read := mentions(buildLogic, `(versions\.|findVersion\(\s*["'])`, version, `\b`) ||
			computedLookup.MatchString(buildLogic)
		if read || len(users) == 0 || len(referring(now.Plugins, version)) > 0 {
			return nil, "the version " + version + ", which build logic can read"
		}
		aliases = append(aliases, users...)
	}
	names := sets.Set{}
	for _, alias := range aliases {
		name := coordinates(now.Libraries[alias])
		if was, existed := old.Libraries[alias]; name == "" || existed && coordinates(was) != name {
			return nil, "what " + alias + " stands for"
		}
		if mentions(buildLogic, `\.`, alias, `\.(get\(\)|map\b|asProvider\(\))`) {
			return nil, "the library " + alias + ", whose version build logic can read"
		}
		names[name] = true
	}
	return names.Sorted(), ""
}

// differing lists the keys that were added, removed or given another value.
func differing(old, now map[string]any) []string {
	keys := sets.Of(append(sets.Keys(old), sets.Keys(now)...)...)
	return slices.DeleteFunc(keys.Sorted(), func(key string) bool { return reflect.DeepEqual(old[key], now[key]) })
}

// Gradle takes these for the same separator in an alias.
var separators = regexp.MustCompile(`[-_.]`)

func withDots(alias string) string { return separators.ReplaceAllString(alias, ".") }

// referring lists the entries that take their version from a named one.
func referring(entries map[string]any, version string) []string {
	var aliases []string
	for alias, entry := range entries {
		table, _ := entry.(map[string]any)
		rich, _ := table["version"].(map[string]any)
		ref, _ := rich["ref"].(string)
		if withDots(ref) == withDots(version) {
			aliases = append(aliases, alias)
		}
	}
	slices.Sort(aliases)
	return aliases
}

// mentions reports whether a text has an alias, in any spelling, between two regular expressions.
func mentions(text, before, alias, after string) bool {
	words := separators.Split(alias, -1)
	for i := range words {
		words[i] = regexp.QuoteMeta(words[i])
	}
	return regexp.MustCompile(before + strings.Join(words, separators.String()) + after).MatchString(text)
}

// coordinates returns a library entry's group:name, or "".
func coordinates(entry any) string {
	notation, _ := entry.(string)
	if table, isTable := entry.(map[string]any); isTable {
		group, _ := table["group"].(string)
		name, _ := table["name"].(string)
		notation, _ = table["module"].(string)
		if notation == "" {
			notation = group + ":" + name
		}
	}
	if parts := strings.Split(notation, ":"); len(parts) >= 2 && parts[0] != "" {
		return parts[0] + ":" + parts[1]
	}
	return ""
}

// Package sets has the set of strings that most packages need.
package sets

import (
	"maps"
	"slices"
)

// Set holds the strings whose value is true.
type Set map[string]bool

// Of returns the set of some strings.
func Of(items ...string) Set {
	set := make(Set, len(items))
	set.Add(items...)
	return set
}

// Add puts strings into the set.
func (s Set) Add(items ...string) {
	for _, item := range items {
		s[item] = true
	}
}

// Sorted lists the set.
func (s Set) Sorted() []string { return Keys(s) }

// HasAny reports whether any of the strings is in the set.
func (s Set) HasAny(items []string) bool {
	return slices.ContainsFunc(items, func(item string) bool { return s[item] })
}

// Keys lists a map's keys in order.
func Keys[V any](byKey map[string]V) []string { return slices.Sorted(maps.Keys(byKey)) }

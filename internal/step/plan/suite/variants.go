package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// findOtherVariants chooses a variant for each module and kind of leg, and returns the tasks of all others.
func findOtherVariants(in Input) (sets.Set, error) {
	others := sets.Set{}
	var all []project.Leg
	var problems []error
	for _, module := range in.Model.Modules {
		byKind := map[project.LegKind][]project.Leg{}
		for _, leg := range module.Legs {
			if leg.Target == "android" {
				byKind[leg.Kind] = append(byKind[leg.Kind], leg)
				all = append(all, leg)
				others.Add(leg.Task)
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(byKind)) {
			chosen, err := chooseVariant(in, module, byKind[kind])
			problems = append(problems, err)
			for _, leg := range chosen {
				delete(others, leg.Task)
			}
		}
	}
	problems = append(problems, checkVariant(all, in.Variant), checkFlavor(all, in.Flavor))
	return others, errors.Join(problems...)
}

// chooseVariant narrows by what was asked for, where the module has it.
// A module that has not, such as a library without flavors, still runs.
func chooseVariant(in Input, module project.Module, legs []project.Leg) ([]project.Leg, error) {
	legs = prefer(legs, func(leg project.Leg) bool {
		return leg.OnAndroidDevice() && project.MatchTask(leg.Task, in.DeviceTasks...)
	})
	ofFlavor := func(leg project.Leg) bool { return in.Flavor != "" && hasFlavor(leg, in.Flavor) }
	byFlavor := slices.ContainsFunc(legs, ofFlavor)
	legs = prefer(legs, ofFlavor)
	if in.Variant == "all" {
		return legs, nil
	}
	legs = prefer(legs, func(leg project.Leg) bool { return isVariant(leg, in.Variant) })
	// Leaving one variant out brings in the next of those that were asked for.
	legs = prefer(legs, func(leg project.Leg) bool { return !project.MatchTask(leg.Task, in.ExcludeTasks...) })
	legs = prefer(legs, func(leg project.Leg) bool { return leg.Enabled })
	legs = prefer(legs, func(leg project.Leg) bool { return in.mayHaveTests(module, leg) })
	legs = prefer(legs, func(leg project.Leg) bool { return leg.TestedByDefault })
	candidates := variantsOf(legs)
	if byFlavor && len(candidates) > 1 {
		return nil, result.BadFlag("--flavor",
			"%q fits several variants of %s: %s. Name one with --variant, or take all with --variant all.",
			in.Flavor, module.Path, listOrNone(candidates))
	}
	first := candidates.Sorted()[0]
	return prefer(legs, func(leg project.Leg) bool { return leg.Variant == first }), nil
}

// prefer keeps the legs that meet a condition, or all of them when none does.
func prefer(legs []project.Leg, meets func(project.Leg) bool) []project.Leg {
	kept := slices.DeleteFunc(slices.Clone(legs), func(leg project.Leg) bool { return !meets(leg) })
	if len(kept) == 0 {
		return legs
	}
	return kept
}

func checkVariant(legs []project.Leg, name string) error {
	exists := slices.ContainsFunc(legs, func(leg project.Leg) bool { return isVariant(leg, name) })
	if exists || name == "auto" || name == "all" {
		return nil
	}
	return result.BadFlag("--variant",
		"no test task has the variant or build type %q. There is: %s.", name, listOrNone(variantsOf(legs)))
}

func checkFlavor(legs []project.Leg, name string) error {
	if name == "" || slices.ContainsFunc(legs, func(leg project.Leg) bool { return hasFlavor(leg, name) }) {
		return nil
	}
	flavors := sets.Set{}
	for _, leg := range legs {
		flavors.Add(leg.Flavors...)
	}
	return &result.Problem{
		Code:    result.FlavorUnused,
		Flag:    "--flavor",
		Message: fmt.Sprintf("--flavor: no module has the flavor %q. There is: %s.", name, listOrNone(flavors)),
	}
}

func variantsOf(legs []project.Leg) sets.Set {
	variants := sets.Set{}
	for _, leg := range legs {
		variants.Add(leg.Variant)
	}
	return variants
}

func isVariant(leg project.Leg, name string) bool {
	return strings.EqualFold(leg.BuildType, name) || strings.EqualFold(leg.Variant, name)
}

// hasFlavor takes one flavor, or one of each dimension run together.
func hasFlavor(leg project.Leg, name string) bool {
	isName := func(flavor string) bool { return strings.EqualFold(flavor, name) }
	return isName(strings.Join(leg.Flavors, "")) || slices.ContainsFunc(leg.Flavors, isName)
}

func listOrNone(names sets.Set) string { return cmp.Or(strings.Join(names.Sorted(), ", "), "none") }

package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// The emulator of a sharded run that asks for device tests and names no level.
const defaultAPILevel = "34"

// WantsDevices reports whether Android device legs were asked for.
func (r Request) WantsDevices() bool {
	return len(r.APILevels)+len(r.DeviceTasks) > 0 || r.Execution.Serial != "" ||
		slices.Contains(r.Types, project.DeviceTestType) ||
		r.Benchmarks != nil && slices.Contains(r.Benchmarks.Platforms, "android")
}

// devicesFor returns what a leg runs on, once for each time that it runs.
func (p *planner) devicesFor(leg project.Leg) []project.Device {
	switch {
	case leg.OnManagedDevice():
		return []project.Device{project.ManagedDevice}
	case !leg.OnConnectedDevice():
		return []project.Device{project.NoDevice}
	case len(p.APILevels) == 0 && (p.Local || p.Execution.Serial != ""):
		return []project.Device{project.AttachedDevice}
	case len(p.APILevels) == 0:
		return []project.Device{project.Emulator(defaultAPILevel)}
	}
	var devices []project.Device
	for _, level := range p.APILevels {
		devices = append(devices, project.Emulator(level))
	}
	return devices
}

// chooseVariants marks the Android legs of the chosen variant, for each module and kind of leg.
func (p *planner) chooseVariants() error {
	p.variants = sets.Set{}
	var problems []error
	variants, flavors := sets.Set{}, sets.Set{}
	variantExists, flavorExists := p.Variant == "auto" || p.Variant == "all", p.Flavor == ""
	for _, module := range p.Model.Modules {
		byKind := map[string][]project.Leg{}
		for _, leg := range module.Legs {
			if leg.Target != "android" {
				continue
			}
			byKind[string(leg.Kind)] = append(byKind[string(leg.Kind)], leg)
			variants[leg.Variant] = true
			p.variants[leg.Task] = false
			for _, flavor := range leg.Flavors {
				flavors[flavor] = true
			}
			variantExists, flavorExists = variantExists ||
				isVariant(leg, p.Variant), flavorExists ||
				hasFlavor(leg, p.Flavor)
		}
		for _, kind := range sets.Keys(byKind) {
			problems = append(problems, p.chooseAmong(module.Path, byKind[kind]))
		}
	}
	if !variantExists {
		problems = append(
			problems,
			result.BadFlag(
				"--variant",
				"no test task has the variant or build type %q. There is: %s.",
				p.Variant,
				listOrNone(variants),
			),
		)
	}
	if !flavorExists {
		problems = append(
			problems,
			&result.Problem{
				Code: result.FlavorUnused,
				Flag: "--flavor",
				Message: fmt.Sprintf(
					"--flavor: no module has the flavor %q. There is: %s.",
					p.Flavor,
					listOrNone(flavors),
				),
			},
		)
	}
	return errors.Join(problems...)
}

func listOrNone(names sets.Set) string { return cmp.Or(strings.Join(names.Sorted(), ", "), "none") }

func isVariant(leg project.Leg, name string) bool {
	return strings.EqualFold(leg.BuildType, name) || strings.EqualFold(leg.Variant, name)
}

// hasFlavor takes one flavor, or one of each dimension run together.
func hasFlavor(leg project.Leg, name string) bool {
	return slices.ContainsFunc(
		append([]string{strings.Join(leg.Flavors, "")}, leg.Flavors...),
		func(flavor string) bool { return strings.EqualFold(flavor, name) },
	)
}

// chooseAmong narrows by what was asked for, where the module has it. A module that has not, such as a library without flavors, still runs.
func (p *planner) chooseAmong(module string, legs []project.Leg) error {
	narrow := func(keep func(project.Leg) bool) bool {
		kept := slices.DeleteFunc(slices.Clone(legs), func(leg project.Leg) bool { return !keep(leg) })
		if len(kept) > 0 {
			legs = kept
		}
		return len(kept) > 0
	}
	// Leaving one variant out brings in the next.
	narrow(func(leg project.Leg) bool { return !project.MatchTask(leg.Task, p.ExcludeTasks...) })
	narrow(func(leg project.Leg) bool {
		return leg.OnAndroidDevice() && project.MatchTask(leg.Task, p.DeviceTasks...)
	})
	byFlavor := p.Flavor != "" && narrow(func(leg project.Leg) bool { return hasFlavor(leg, p.Flavor) })
	if p.Variant != "all" {
		narrow(func(leg project.Leg) bool { return isVariant(leg, p.Variant) })
		narrow(func(leg project.Leg) bool { return leg.Enabled })
		narrow(func(leg project.Leg) bool { return p.mayHaveTests(*p.Model.Module(module), leg) })
		narrow(func(leg project.Leg) bool { return leg.TestedByDefault })
		candidates := sets.Set{}
		for _, leg := range legs {
			candidates[leg.Variant] = true
		}
		if byFlavor && len(candidates) > 1 {
			return result.BadFlag(
				"--flavor",
				"%q fits several variants of %s: %s. Name one with --variant, or take all with --variant all.",
				p.Flavor,
				module,
				listOrNone(candidates),
			)
		}
		narrow(func(leg project.Leg) bool { return leg.Variant == candidates.Sorted()[0] })
	}
	for _, leg := range legs {
		p.variants[leg.Task] = true
	}
	return nil
}

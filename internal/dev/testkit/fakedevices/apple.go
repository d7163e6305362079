package fakedevices

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
)

type deviceType struct {
	Identifier    string `json:"identifier"`
	Name          string `json:"name"`
	ProductFamily string `json:"productFamily"`
}

type runtime struct {
	Identifier  string       `json:"identifier"`
	Name        string       `json:"name"`
	Version     string       `json:"version"`
	IsAvailable bool         `json:"isAvailable"`
	Types       []deviceType `json:"supportedDeviceTypes"`
}

func runtimes() []runtime {
	unavailable := newRuntime("iOS 26.0", "iPhone 17")
	unavailable.IsAvailable = false
	return []runtime{
		newRuntime("iOS 9.3", "iPhone 6"),
		newRuntime("iOS 18.2", "iPad Air", "iPhone 16", "iPhone 15"),
		newRuntime("iOS 17.5", "iPhone 15"),
		unavailable,
		newRuntime("tvOS 18.2", "Apple TV 4K"),
	}
}

func newRuntime(name string, devices ...string) runtime {
	r := runtime{
		Identifier:  "com.apple.CoreSimulator.SimRuntime." + strings.NewReplacer(" ", "-", ".", "-").Replace(name),
		Name:        name,
		Version:     strings.Fields(name)[1],
		IsAvailable: true,
	}
	for _, device := range devices {
		r.Types = append(r.Types, deviceType{
			Identifier:    "com.apple.CoreSimulator.SimDeviceType." + strings.ReplaceAll(device, " ", "-"),
			Name:          device,
			ProductFamily: regexp.MustCompile(`^(Apple )?\w+`).FindString(device),
		})
	}
	return r
}

// A simulator is a folder, named by its UDID, with the files name and state.
func simulator(specifier string) string {
	entries, _ := os.ReadDir(state("apple"))
	for _, entry := range entries {
		if entry.Name() == specifier || read(state("apple", entry.Name(), "name")) == specifier {
			return state("apple", entry.Name())
		}
	}
	fail("Invalid device: %s", specifier)
	return ""
}

func xcrun(args []string) {
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "--standalone" })
	if len(args) < 3 || args[0] != "simctl" {
		violate("xcrun: error: unable to find utility")
	}
	switch verb, rest := args[1], strings.Join(args[3:], " "); {
	case verb == "list" && args[2] == "runtimes" && rest == "--json":
		must(json.NewEncoder(os.Stdout).Encode(map[string]any{"runtimes": runtimes()}))
	case verb == "list" && args[2] == "devices" && rest == "--json":
		var devices []map[string]string
		entries, _ := os.ReadDir(state("apple"))
		for _, entry := range entries {
			now := read(state("apple", entry.Name(), "state"))
			devices = append(devices, map[string]string{"udid": entry.Name(), "state": now})
		}
		byRuntime := map[string]any{runtimes()[1].Identifier: devices}
		must(json.NewEncoder(os.Stdout).Encode(map[string]any{"devices": byRuntime}))
	case verb == "create" && len(args) == 5:
		create(args[2], args[3], args[4])
	case verb == "bootstatus" && rest == "-b":
		write(simulator(args[2])+"/state", "Booted")
	case verb == "delete":
		must(os.RemoveAll(simulator(args[2])))
	case read(simulator(args[2])+"/state") != "Booted":
		fail("Unable to %s device in current state: Shutdown", verb)
	case verb == "shutdown":
		write(simulator(args[2])+"/state", "Shutdown")
	case verb == "spawn":
		fmt.Println("ran", rest)
	case verb == "io" && len(args) == 5 && args[3] == "screenshot":
		file, err := os.Create(args[4])
		must(err)
		screen(file)
	default:
		violate("Unrecognized subcommand")
	}
}

func create(name, typeID, runtimeID string) {
	if !slices.ContainsFunc(runtimes(), func(r runtime) bool {
		return r.Identifier == runtimeID && r.IsAvailable &&
			slices.ContainsFunc(r.Types, func(t deviceType) bool { return t.Identifier == typeID })
	}) {
		violate("Incompatible device")
	}
	udid := rand.Text()
	write(state("apple", udid, "name"), name)
	write(state("apple", udid, "state"), "Shutdown")
	fmt.Println(udid)
}

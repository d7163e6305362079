// Package fakedevices stands in for adb, emulator, sdkmanager, avdmanager and xcrun.
//
// Its state is in the folder that FAKE_DEVICES names. A call that the real tool would reject is
// added to the file "violations" there, and the words in the file "faults" make it misbehave.
package fakedevices

import (
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
)

// Main acts as the tool under whose name the program was started, and exits. Under any other name it returns.
// A package's TestMain calls it first, so that its test binary can be the tools of a Lab.
func Main() {
	name, args := filepath.Base(os.Args[0]), os.Args[1:]
	if slices.Equal(args, []string{"helper"}) {
		time.Sleep(time.Hour)
		os.Exit(0)
	}
	tools := map[string]func([]string){
		"adb": adb, "emulator": emulator, "sdkmanager": sdkmanager, "avdmanager": avdmanager, "xcrun": xcrun,
	}
	if tool := tools[name]; tool != nil {
		appendTo("calls", name+" "+strings.Join(args, " "))
		tool(args)
		os.Exit(0)
	}
}

func state(names ...string) string {
	return filepath.Join(append([]string{os.Getenv("FAKE_DEVICES")}, names...)...)
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func must(err error) {
	if err != nil {
		fail("%v", err)
	}
}

// write is atomic, since other calls read the state at any time.
func write(path, text string) { must(store.Write(path, []byte(text))) }

func appendTo(name, line string) {
	file, err := os.OpenFile(state(name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	must(err)
	fmt.Fprintln(file, line)
	must(file.Close())
}

func fault(name string) bool { return slices.Contains(strings.Fields(read(state("faults"))), name) }

// faultOnce is true the first time that it is asked.
func faultOnce(name string) bool { return fault(name) && os.Mkdir(state("spent-"+name), 0o755) == nil }

// fail exits as the real tool does in a situation that its callers must expect.
func fail(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
	os.Exit(1)
}

// violate records a call that is wrong in any situation, and exits.
func violate(format string, args ...any) {
	appendTo("violations", fmt.Sprintf("%q: ", os.Args)+fmt.Sprintf(format, args...))
	fail(format, args...)
}

// startHelper leaves a process behind that holds our output open, in a session of its own.
func startHelper() {
	self, err := os.Executable()
	must(err)
	helper := exec.Command(self, "helper")
	helper.Stdout = os.Stdout
	helper.Stderr = os.Stderr
	helper.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	must(helper.Start())
}

func screen(out io.Writer) {
	frame := image.NewGray(image.Rect(0, 0, 40, 80))
	for x := range 40 {
		frame.SetGray(x, 10, color.Gray{Y: 255})
	}
	must(png.Encode(out, frame))
}

// options parses flags. known maps each to whether it takes a value.
func options(args []string, known map[string]bool) map[string]string {
	given := map[string]string{}
	for ; len(args) > 0; args = args[1:] {
		takesValue, isKnown := known[args[0]]
		if !isKnown || takesValue && len(args) < 2 {
			violate("unknown option: %s", args[0])
		}
		given[args[0]] = "true"
		if takesValue {
			given[args[0]] = args[1]
			args = args[1:]
		}
	}
	return given
}

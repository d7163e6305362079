package fakedevices

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

var imagePackage = regexp.MustCompile(
	`^system-images;android-(2[1-9]|3[0-6]);(default|google_apis|aosp_atd);(x86_64|arm64-v8a)$`,
)

func packageFile(name string) string {
	return filepath.Join(os.Getenv("ANDROID_HOME"), strings.ReplaceAll(name, ";", "/"), "package.xml")
}

func answer() string {
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.TrimSpace(line)
}

func sdkmanager(args []string) {
	name := options(args, map[string]bool{"--install": true})["--install"]
	switch {
	case !imagePackage.MatchString(name):
		fail("Warning: Failed to find package '%s'", name)
	case answer() != "y":
		fmt.Println("Skipping following packages as the license is not accepted:")
	default:
		write(packageFile(name), "")
	}
}

func avdDir(name string) string { return filepath.Join(os.Getenv("ANDROID_AVD_HOME"), name+".avd") }

func avdmanager(args []string) {
	if len(args) < 2 || args[0]+" "+args[1] != "create avd" || !exists(os.Getenv("ANDROID_AVD_HOME")) {
		violate("expected create avd, into an ANDROID_AVD_HOME that exists")
	}
	given := options(args[2:], map[string]bool{"--force": false, "--name": true, "--package": true})
	if !exists(packageFile(given["--package"])) || answer() != "no" {
		violate("the package path is not valid, or the question about a hardware profile got no answer")
	}
	write(filepath.Join(avdDir(given["--name"]), "config.ini"), "image.sysdir.1="+given["--package"]+"\n")
}

// A device is a folder with the files pid, state, avd and log. An attached one has no pid.
func deviceFile(serial, name string) string { return state("android", serial, name) }

func emulator(args []string) {
	given := options(args, map[string]bool{
		"-accel-check": false, "-no-window": false, "-no-audio": false, "-no-boot-anim": false,
		"-no-snapshot-save": false, "-avd": true, "-port": true, "-gpu": true, "-prop": true, "-snapshot": true,
	})
	if given["-accel-check"] != "" {
		if fault("no-kvm") {
			fmt.Println("accel:\n8\n/dev/kvm is not found: VT disabled in BIOS or KVM kernel module not loaded\naccel")
			os.Exit(8)
		}
		fmt.Println("accel:\n0\nKVM (version 12) is installed and usable.\naccel")
		return
	}
	port, _ := strconv.Atoi(given["-port"])
	avd, serial := avdDir(given["-avd"]), "emulator-"+given["-port"]
	if port%2 != 0 || port < 5554 || port > 5682 || given["-no-window"] == "" || !exists(avd) ||
		given["-snapshot"] != "" && !exists(filepath.Join(avd, "snapshots", given["-snapshot"])) {
		violate("bad port, no display, or unknown AVD or snapshot")
	}
	ports := []int{port, port + 1}
	if exists(state(noPortsFile)) {
		ports = nil
	}
	for _, p := range ports {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", p))
		if err != nil {
			violate("port %d is in use", p)
		}
		defer listener.Close()
	}
	startHelper() // The real emulator leaves crashpad_handler running in this way.
	if fault("disk-full") {
		fmt.Println("FATAL        | Not enough space to create userdata partition. " +
			"Available: 4189.42 MB, need 7372.80 MB.")
		time.Sleep(time.Hour)
	}
	write(deviceFile(serial, "state"), "offline")
	write(deviceFile(serial, "avd"), avd)
	write(deviceFile(serial, "log"), "")
	// The pid comes last, because it makes the device visible, and an earlier emulator may have left its state booted.
	write(deviceFile(serial, "pid"), fmt.Sprint(os.Getpid()))
	if !fault("offline") {
		write(deviceFile(serial, "state"), "booting")
	}
	// A test can hold up a cold boot until a file exists, which the test or the build then makes.
	if wait := read(state("boot-after")); wait != "" && given["-snapshot"] == "" {
		for !exists(wait) {
			time.Sleep(20 * time.Millisecond)
		}
	}
	if !fault("offline") && !fault("never-boots") {
		write(deviceFile(serial, "state"), "device")
	}
	time.Sleep(time.Hour)
}

func stateOf(serial string) string {
	if pid := read(deviceFile(serial, "pid")); pid != "" && read("/proc/"+pid+"/cmdline") == "" {
		return ""
	}
	return read(deviceFile(serial, "state"))
}

func adb(args []string) {
	if len(args) == 1 && args[0] == "devices" {
		if faultOnce("helper-holds-pipe") {
			startHelper()
		}
		fmt.Println("List of devices attached")
		entries, _ := os.ReadDir(state("android"))
		for _, entry := range entries {
			if now := stateOf(entry.Name()); now != "" {
				fmt.Printf("%s\t%s\n", entry.Name(), strings.Replace(now, "booting", "device", 1))
			}
		}
		fmt.Println()
		return
	}
	if len(args) < 3 || args[0] != "-s" {
		violate("adb: a command needs -s, since there may be more than one device")
	}
	// The state is read only once, because an emulator can be ended in the middle of a call.
	switch serial, now := args[1], stateOf(args[1]); now {
	case "":
		fail("error: device '%s' not found", serial)
	case "offline", "unauthorized":
		fail("error: device %s", now)
	default:
		onDevice(serial, strings.Join(args[2:], " "), now == "device")
	}
}

var changesDevice = regexp.MustCompile(
	`^shell (input keyevent \d+|settings put global \w+_scale [\d.]+|pm clear [\w.]+)$`,
)

func onDevice(serial, command string, booted bool) {
	message, logs := strings.CutPrefix(command, "shell log -t TestRunner ")
	snapshot, saves := strings.CutPrefix(command, "emu avd snapshot save ")
	switch {
	case command == "get-state":
		fmt.Println("device")
	case command == "shell getprop sys.boot_completed":
		if booted {
			fmt.Print("1")
		}
		fmt.Print("\r\n")
	case !booted:
		violate("cmd: Can't find service: the device has not booted")
	case command == "shell pm path android":
		fmt.Println("package:/system/framework/framework-res.apk")
	case changesDevice.MatchString(command):
	case saves:
		write(filepath.Join(read(deviceFile(serial, "avd")), "snapshots", snapshot, "ram.bin"), "")
		fmt.Println("OK")
	case logs && (fault("dies") || faultOnce("dies-once")):
		pid, _ := strconv.Atoi(read(deviceFile(serial, "pid")))
		must(syscall.Kill(pid, syscall.SIGKILL))
		fail("error: closed")
	case logs:
		appendTo(filepath.Join("android", serial, "log"), "01-01 00:00:00.000  100  100 I TestRunner: "+message)
	case strings.HasPrefix(command, "logcat -d "):
		fmt.Print(read(deviceFile(serial, "log")))
	case command == "exec-out screencap -p":
		screen(os.Stdout)
	case command == "exec-out uiautomator dump /dev/tty":
		fmt.Println(`<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>` +
			`<hierarchy rotation="0"><node text="Shop"/></hierarchy>UI hierchary dumped to: /dev/tty`)
	default:
		violate("adb: unknown command")
	}
}

package project

import (
	"fmt"
	"strconv"
	"strings"
)

// APILevel is a version of Android as the SDK's packages spell it, such as 34. It is text, since newer ones have a dot.
type APILevel string

// ParseAPILevel reads a level that a user has typed.
func ParseAPILevel(text string) (APILevel, error) {
	level, err := strconv.Atoi(text)
	if err != nil || level < 1 {
		return "", fmt.Errorf("%q is not an API level, such as 34", text)
	}
	return APILevel(strconv.Itoa(level)), nil
}

// Device is what an Android leg runs on: one of the constants, or an emulator of ours.
type Device string

// The devices that are no emulator of ours.
const (
	NoDevice Device = ""
	// AttachedDevice is the user's own, and ManagedDevice one that Gradle starts.
	AttachedDevice Device = "attached"
	ManagedDevice  Device = "managed"
)

const (
	emulatorPrefix    = "api-"
	deviceShardPrefix = "android-"
)

// Emulator is our emulator of an API level.
func Emulator(level APILevel) Device { return Device(emulatorPrefix + level) }

// APILevel is "" unless the device is an emulator of ours.
func (d Device) APILevel() APILevel {
	level, isEmulator := strings.CutPrefix(string(d), emulatorPrefix)
	if !isEmulator {
		return ""
	}
	return APILevel(level)
}

// ShardGroup is what the ids of the device's shards start with, such as android-34 for android-34-1.
func (d Device) ShardGroup() string {
	return deviceShardPrefix + strings.TrimPrefix(string(d), emulatorPrefix)
}

// APILevelOfShard is the level of the emulator that a shard boots, or "" when it boots none.
func APILevelOfShard(id string) APILevel {
	rest, onDevice := strings.CutPrefix(id, deviceShardPrefix)
	name, _, numbered := strings.Cut(rest, "-")
	if !onDevice || !numbered || Device(name) == AttachedDevice || Device(name) == ManagedDevice {
		return ""
	}
	return APILevel(name)
}

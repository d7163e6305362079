package screenshot

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// frame is a black picture of 100 pixels, in which the first few have the given brightness.
func frame(t *testing.T, lit int, brightness uint8) []byte {
	picture := image.NewGray(image.Rect(0, 0, 10, 10))
	for i := range lit {
		picture.SetGray(i%10, i/10, color.Gray{Y: brightness})
	}
	var encoded bytes.Buffer
	Must(t, png.Encode(&encoded, picture))
	return encoded.Bytes()
}

func playing(frames ...[]byte) func(int) ([]byte, error) {
	return func(attempt int) ([]byte, error) { return frames[attempt-1], nil }
}

func TestAScreenSettles(t *testing.T) {
	blank := frame(t, 0, 0)
	page := frame(t, 10, 200)
	for _, tc := range []struct {
		what      string
		frames    [][]byte
		tolerance float64
		wantTaken int
	}{
		{"at the second of two equal frames", [][]byte{page, page, page}, 0, 2},
		{"only after it has drawn", [][]byte{blank, blank, page, page}, 0, 4},
		{"despite noise in the colours", [][]byte{page, frame(t, 10, 204)}, 0, 2},
		{"within the tolerance", [][]byte{page, frame(t, 12, 200)}, 2.5, 2},
	} {
		t.Run(tc.what, func(t *testing.T) {
			got, taken, err := Settle(playing(tc.frames...), tc.tolerance, len(tc.frames))
			Must(t, err)
			Equal(t, "frames taken", taken, tc.wantTaken)
			Equal(t, "the frame", got, tc.frames[tc.wantTaken-1])
		})
	}
}

func TestAScreenDoesNotSettle(t *testing.T) {
	failing := func(err error) func(int) ([]byte, error) {
		return func(int) ([]byte, error) { return nil, err }
	}
	for _, tc := range []struct {
		what    string
		capture func(int) ([]byte, error)
		want    result.Code
	}{
		{"it stays blank", playing(frame(t, 0, 0), frame(t, 0, 0)), result.ScreenshotBlank},
		{"it keeps changing", playing(frame(t, 10, 200), frame(t, 13, 200)), result.ScreenshotUnsettled},
		{"the frame is not a PNG", playing([]byte("device offline")), result.ScreenshotFailed},
		{"the capture fails", failing(errors.New("no display")), result.ScreenshotFailed},
		{"the capture fails with a code", failing(result.Errorf(result.InvalidConfig, "No.")), result.InvalidConfig},
	} {
		t.Run(tc.what, func(t *testing.T) {
			_, _, err := Settle(tc.capture, 2.5, 2)
			var problem *result.Problem
			if !errors.As(err, &problem) {
				t.Fatalf("the error has no code: %v", err)
			}
			Equal(t, "code", problem.Code, tc.want)
		})
	}
}

// Package screenshot captures a screen once it has stopped changing.
package screenshot

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	// Dithering and video compression move a channel by less than this, out of 65,535.
	channelNoise = 8 << 8
	// A screen on which fewer pixels than this share differ from the background shows nothing.
	blankShare = 0.0002
)

// Settle captures frames until two in a row differ in at most tolerance percent of their pixels and
// are not blank. Two blank frames match too, but a screen is often blank only because it has not drawn yet.
func Settle(
	capture func(attempt int) ([]byte, error),
	tolerance float64,
	attempts int,
) (frame []byte, taken int, err error) {
	var previous image.Image
	var blank bool
	var changedPercent float64
	for attempt := 1; attempt <= attempts; attempt++ {
		frame, err := capture(attempt)
		if err != nil {
			return nil, attempt, captureFailed(err)
		}
		current, err := png.Decode(bytes.NewReader(frame))
		if err != nil {
			return nil, attempt, captureFailed(err)
		}
		blank = isBlank(current)
		changedPercent = 100
		if previous != nil && previous.Bounds() == current.Bounds() {
			changedPercent = 100 * differingShare(current, previous)
		}
		if !blank && previous != nil && changedPercent <= tolerance {
			return frame, attempt, nil
		}
		previous = current
	}
	if blank {
		return nil, attempts, result.Errorf(result.ScreenshotBlank,
			"The screen was still blank after %d frames. Check that the page or the app draws something.", attempts)
	}
	return nil, attempts, result.Errorf(result.ScreenshotUnsettled,
		"After %d frames, %.2f%% of the screen was still changing. "+
			"Raise --attempts or --tolerance, or stop the animation.", attempts, changedPercent)
}

// captureFailed gives an error a code, unless it has one already.
func captureFailed(err error) error {
	var coded *result.Problem
	if errors.As(err, &coded) {
		return coded
	}
	return result.Errorf(result.ScreenshotFailed,
		"No frame could be captured: %v. Check that the page or the device is up.", err)
}

// isBlank reports whether nearly every pixel has the colour of the one in the centre.
func isBlank(frame image.Image) bool {
	centre := frame.At(frame.Bounds().Dx()/2, frame.Bounds().Dy()/2)
	return differingShare(frame, image.NewUniform(centre)) < blankShare
}

// differingShare returns the share of a's pixels that differ from b's, from 0 to 1.
func differingShare(a, b image.Image) float64 {
	bounds, differing := a.Bounds(), 0
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			if differ(a.At(x, y), b.At(x, y)) {
				differing++
			}
		}
	}
	return float64(differing) / float64(bounds.Dx()*bounds.Dy())
}

func differ(a, b color.Color) bool {
	r1, g1, b1, _ := a.RGBA()
	r2, g2, b2, _ := b.RGBA()
	distance := func(x, y uint32) uint32 { return max(x, y) - min(x, y) }
	return max(distance(r1, r2), distance(g1, g2), distance(b1, b2)) > channelNoise
}

package proc

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestBatchLine(t *testing.T) {
	line, err := BatchLine(
		[]string{`C:\My App\gradlew.bat`, "a & b", "%PATH%", `say "hi\"`, `C:\out\`, "*.Cart", "images;34", ""},
	)
	Must(t, err)
	Equal(
		t,
		"line",
		line,
		`/e:on /v:off /d /s /c ""C:\My App\gradlew.bat" "a & b" "%%cd:~,%PATH%%cd:~,%" "say ""hi\\""" "C:\out\\" "*.Cart" "images;34" """`,
	)
	if _, err := BatchLine([]string{"x.bat", "a\nb"}); err == nil {
		t.Error("a line break, which would end the command, was passed on")
	}
	Equal(
		t,
		"batch files",
		[]bool{IsBatch(`C:\a.b\GRADLEW.BAT`), IsBatch("x.cmd"), IsBatch("java.exe")},
		[]bool{true, true, false},
	)
}

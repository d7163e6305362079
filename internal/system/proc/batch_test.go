package proc

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestBatchLine(t *testing.T) {
	args := []string{`C:\My App\gradlew.bat`, "a & b", "%PATH%", `say "hi\"`, `C:\out\`, "*.Cart", "images;34", ""}
	line, err := BatchLine(args)
	Must(t, err)
	Equal(t, "line", line, `/e:on /v:off /d /s /c ""C:\My App\gradlew.bat" "a & b" "%%cd:~,%PATH%%cd:~,%" `+
		`"say ""hi\\""" "C:\out\\" "*.Cart" "images;34" """`)
}

func TestABatchFileIsGivenNoLineBreak(t *testing.T) {
	if _, err := BatchLine([]string{"x.bat", "a\nb"}); err == nil {
		t.Error("a line break, which would end the command, was passed on")
	}
}

func TestIsBatch(t *testing.T) {
	for program, want := range map[string]bool{`C:\a.b\GRADLEW.BAT`: true, "x.cmd": true, "java.exe": false} {
		Equal(t, program, IsBatch(program), want)
	}
}

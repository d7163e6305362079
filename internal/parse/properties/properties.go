// Package properties reads Java's properties files, such as gradle.properties.
package properties

import (
	"os"
	"strings"

	library "github.com/magiconair/properties"
)

// Read returns the properties in a file, without spaces around their values. As in Java, ${name} is plain text.
// A file that is absent or malformed sets nothing: Gradle reports a malformed one itself.
func Read(file string) map[string]string {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil
	}
	// The library knows no byte order mark, and continues a line only if a plain line feed follows the backslash.
	text := strings.TrimPrefix(string(data), "\uFEFF")
	text = strings.ReplaceAll(text, "\r\n", "\n") + "\n"
	loader := library.Loader{Encoding: library.UTF8, DisableExpansion: true}
	loaded, err := loader.LoadBytes([]byte(text))
	if err != nil {
		return nil
	}
	values := loaded.Map()
	for name, value := range values {
		values[name] = strings.TrimSpace(value)
	}
	return values
}

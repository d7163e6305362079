// Package redact owns keeping secrets out of what is stored or posted. GitHub masks only its own logs.
package redact

import (
	"bytes"
	"cmp"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Shorter values of secret-like variables are flags and placeholders, and masking them would garble reports.
const minSecretBytes = 8

const mask = "***"

var secretName = regexp.MustCompile(`(?i)(^|_)(TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|PAT|AUTH)(_|$)|(TOKEN|SECRET|PASSWORD|KEY)$`)

// Test databases are given these as passwords, and packages and tests are named after them.
var placeholder = regexp.MustCompile(`(?i)^(password|postgres|postgresql|keycloak|rabbitmq)$`)

// Names that point at a secret hold a path or an address, which reports need.
var pointerName = regexp.MustCompile(`(?i)_(FILE|PATH|DIR|SOCK|URL|URI|USER|USERNAME|NAME)$|CACHE_KEY$`)

// Redactor masks a fixed set of values. The zero value masks nothing.
type Redactor struct{ secrets [][]byte }

// New masks the given values, the values of the named variables and those of secret-like variables.
func New(env map[string]string, names []string, values ...string) Redactor {
	for name, value := range env {
		named := slices.ContainsFunc(names, func(wanted string) bool { return strings.EqualFold(wanted, name) })
		if named || len(value) >= minSecretBytes && secretName.MatchString(name) && !pointerName.MatchString(name) && !placeholder.MatchString(value) {
			values = append(values, value)
		}
	}
	var forms []string
	asGradleWritesXML := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;")
	for _, value := range values {
		lines := strings.Split(strings.TrimSpace(value), "\n")
		for _, line := range lines {
			if line = strings.TrimSpace(line); line != "" && (len(lines) == 1 || len(line) >= minSecretBytes) {
				forms = append(forms, line, html.EscapeString(line), asGradleWritesXML.Replace(line))
			}
		}
	}
	// Longest first, so that a secret which holds another is masked whole.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var r Redactor
	for _, form := range slices.Compact(forms) {
		r.secrets = append(r.secrets, []byte(form))
	}
	return r
}

// String masks text.
func (r Redactor) String(text string) string {
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, string(secret), mask)
	}
	return text
}

// Writer masks what is written to w, also across writes. Close writes what is held back.
func (r Redactor) Writer(w io.Writer) io.WriteCloser { return &writer{Redactor: r, to: w} }

type writer struct {
	Redactor
	to   io.Writer
	held []byte
}

func (w *writer) Write(p []byte) (int, error) {
	if len(w.secrets) == 0 {
		return w.to.Write(p)
	}
	w.held = append(w.held, p...)
	// No secret spans lines. Within a line, the tail could be the start of one.
	ready := max(bytes.LastIndexByte(w.held, '\n')+1, len(w.held)-len(w.secrets[0]))
	for moved := true; moved; {
		moved = false
		for _, secret := range w.secrets {
			from := max(0, ready-len(secret)+1)
			if i := bytes.Index(w.held[from:], secret); i >= 0 && from+i < ready {
				ready, moved = from+i, true
			}
		}
	}
	return len(p), w.flush(ready)
}

func (w *writer) Close() error { return w.flush(len(w.held)) }

func (w *writer) flush(n int) error {
	text := w.held[:n]
	for _, secret := range w.secrets {
		if bytes.Contains(text, secret) {
			text = bytes.ReplaceAll(text, secret, []byte(mask))
		}
	}
	_, err := w.to.Write(text)
	w.held = w.held[:copy(w.held, w.held[n:])]
	return err
}

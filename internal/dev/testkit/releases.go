package testkit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

// ServeRelease serves a folder's files on loopback, at the paths where GitHub has those of the latest release.
// It returns the URL of the releases.
func ServeRelease(t testing.TB, dir, version string) string {
	routes := http.NewServeMux()
	for _, prefix := range []string{"/latest/download/", "/download/v" + version + "/"} {
		routes.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(dir))))
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}

// Archive is a release's archive of one program.
func Archive(t testing.TB, name, program string) string {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	Must(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(program)), Mode: 0o755}))
	_, err := archive.Write([]byte(program))
	Must(t, errors.Join(err, archive.Close(), zipped.Close()))
	return packed.String()
}

// SHA256 is a text's checksum.
func SHA256(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

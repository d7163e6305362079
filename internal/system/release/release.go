// Package release knows this program's version, and replaces the program with the latest published one.
package release

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Version is this release. scripts/prepare-release.sh sets it.
const Version = "1.0.0"

// URLVar names a mirror of the releases. The launcher and the install scripts read it too.
const URLVar = "KMP_TEST_RELEASES_URL"

const (
	maxDownloadBytes = 200 << 20
	downloadTimeout  = 5 * time.Minute
)

// Repository returns this project's OWNER/NAME on GitHub. It is taken from the Go module's path, so a fork has its own.
func Repository() string {
	pkg := reflect.TypeFor[Updater]().PkgPath()
	return strings.TrimSuffix(strings.TrimPrefix(pkg, "github.com/"), "/internal/system/release")
}

// Updater replaces a program.
type Updater struct {
	// URL is where releases are, or "" for GitHub.
	URL string
	// Executable is the file to replace, and Platform is OS_ARCH in Go's words.
	Executable, Platform string
}

func (u Updater) get(ctx context.Context, path string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	url := strings.TrimSuffix(cmp.Or(u.URL, "https://github.com/"+Repository()+"/releases"), "/") + "/" + path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", url, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxDownloadBytes))
}

// asset is the archive of one release for one platform.
type asset struct{ version, name, checksum string }

// latest finds the latest release's archive for this platform, in its list of checksums.
func (u Updater) latest(ctx context.Context) (asset, error) {
	checksums, err := u.get(ctx, "latest/download/checksums.txt")
	if err != nil {
		return asset{}, err
	}
	line := regexp.MustCompile(`(?m)^([0-9a-f]{64}) +(kmp-test_([\w.-]+)_` + u.Platform + `\.tar\.gz)\r?$`)
	found := line.FindStringSubmatch(string(checksums))
	if found == nil {
		return asset{}, errors.New("it has nothing for " + u.Platform)
	}
	return asset{checksum: found[1], name: found[2], version: found[3]}, nil
}

// Update installs the latest release if it is newer. With checkOnly, it only says whether there is one.
func (u Updater) Update(ctx context.Context, checkOnly bool) (*result.Update, error) {
	latest, err := u.latest(ctx)
	if err != nil {
		return nil, result.Errorf(result.ReleaseResolveFailed,
			"The latest release was not found: %v. Check the network, and %s.", err, URLVar)
	}
	update := &result.Update{Current: Version, Latest: latest.version, Action: "none"}
	if semver.Compare("v"+update.Latest, "v"+Version) <= 0 {
		return update, nil
	}
	update.Action = "available"
	if checkOnly {
		return update, nil
	}
	if err := u.install(ctx, latest); err != nil {
		return update, result.Errorf(result.InstallFailed,
			"%s was not installed: %v. %s is as it was; check that you may write to it, and try again.",
			update.Latest, err, u.Executable)
	}
	update.Action = "installed"
	return update, nil
}

func (u Updater) install(ctx context.Context, release asset) error {
	archive, err := u.get(ctx, "download/v"+release.version+"/"+release.name)
	if err != nil {
		return err
	}
	if digest := sha256.Sum256(archive); hex.EncodeToString(digest[:]) != release.checksum {
		return errors.New("the download does not have the release's checksum")
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return err
	}
	for members := tar.NewReader(unzipped); ; {
		header, err := members.Next()
		if err != nil {
			return fmt.Errorf("the archive holds no program: %w", err)
		}
		if strings.TrimSuffix(header.Name, ".exe") == "kmp-test" {
			return u.replace(io.LimitReader(members, maxDownloadBytes))
		}
	}
}

func (u Updater) replace(program io.Reader) error {
	target, err := filepath.EvalSymlinks(u.Executable)
	if err != nil {
		return err
	}
	fresh, old := target+".new", target+".old"
	defer os.Remove(fresh)
	err = store.Stream(fresh, func(w io.Writer) error {
		_, err := io.Copy(w, program)
		return err
	})
	if err != nil {
		return err
	}
	if err := os.Chmod(fresh, 0o755); err != nil {
		return err
	}
	if !strings.HasPrefix(u.Platform, "windows") {
		return os.Rename(fresh, target)
	}
	// Windows does not let a running program be replaced, but it can be renamed.
	if err := os.Rename(target, old); err != nil {
		return err
	}
	if err := os.Rename(fresh, target); err != nil {
		return errors.Join(err, os.Rename(old, target))
	}
	return nil
}

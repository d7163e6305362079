package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

var (
	//go:embed page/style.css
	style string
	//go:embed page/*.js
	scripts embed.FS
)

const dataStart, dataEnd = `<script type="application/json" id="data">`, "</script>"

// head takes the script's hash and the style. Its policy lets the page load nothing, and run no script but its own.
const head = `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<meta http-equiv="Content-Security-Policy" ` +
	`content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-%s'">
<link rel="icon" href="data:,"><title>kmp-test</title><style>%s</style></head>
<body><noscript>This report needs JavaScript.</noscript>
`

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	script := wholeScript()
	digest := sha256.Sum256(script)
	if _, err := fmt.Fprintf(w, head+dataStart, base64.StdEncoding.EncodeToString(digest[:]), style); err != nil {
		return err
	}
	// The encoder escapes every <, so nothing in the data can end its element.
	if err := json.NewEncoder(w).Encode(p); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "%s\n<script>%s</script></body></html>\n", dataEnd, script)
	return err
}

// wholeScript joins the script's parts. They are embedded, so reading them cannot fail.
func wholeScript() []byte {
	names, _ := fs.Glob(scripts, "page/*")
	var script []byte
	for _, name := range names {
		part, _ := scripts.ReadFile(name)
		script = append(script, part...)
	}
	return script
}

// ReadPage takes the data out of a page, so that one from a stranger can be shown without its markup and script.
func ReadPage(html []byte) (*Page, error) {
	_, data, _ := bytes.Cut(html, []byte(dataStart))
	data, _, _ = bytes.Cut(data, []byte(dataEnd))
	var page Page
	if err := json.Unmarshal(data, &page); err != nil || page.Result == nil {
		return nil, errors.New("its report holds no data")
	}
	return &page, nil
}

package lab

import (
	"errors"
	"fmt"
	"html"
	"io"
	"os"
	"runtime"

	"github.com/pkg/browser"
)

// HasScreen reports whether a browser could show a window. On a login node, a text browser would take the terminal.
func HasScreen() bool {
	return runtime.GOOS != "linux" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
}

// Forwarder writes a page that leads to a URL, and that only this user can read. A browser is given that page,
// since every user can see a command's arguments, and the URL has the token. The caller removes the file.
func Forwarder(url string) (path string, err error) {
	file, err := os.CreateTemp("", "mdsync-lab-*.html")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0;url=%[1]s">`+
		`<title>mdsync lab</title><a href="%[1]s">Open the lab</a>`, html.EscapeString(url))
	return file.Name(), errors.Join(err, file.Close())
}

// OpenInBrowser may return only when the browser ends.
func OpenInBrowser(path string) error {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	return browser.OpenFile(path)
}

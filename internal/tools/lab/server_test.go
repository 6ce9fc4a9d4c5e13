package lab

import (
	"context"
	"html"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func newLab(t *testing.T) *Lab {
	l, err := Listen(0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.listener.Close() })
	l.patience = 5 * time.Minute // a test machine may be busy
	return l
}

func (l *Lab) answer(r *http.Request) (status int, text string) {
	w := httptest.NewRecorder()
	l.ServeHTTP(w, r)
	return w.Code, w.Body.String()
}

func (l *Lab) get(view string) (status int, text string) {
	return l.answer(httptest.NewRequest(http.MethodGet, l.URL(view), nil))
}

func (l *Lab) paste(script, log string) (status int, text string) {
	r := httptest.NewRequest(http.MethodPost, l.URL("script"),
		strings.NewReader(url.Values{"script": {script}, "log": {log}}.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return l.answer(r)
}

func want(t *testing.T, status, wanted int, page string, parts ...string) {
	t.Helper()
	_, shown, _ := strings.Cut(page, `id="result"`)
	if status != wanted {
		t.Errorf("status %d, and not %d:\n%.2000s", status, wanted, shown)
	}
	for _, part := range parts {
		if !strings.Contains(html.UnescapeString(shown), part) {
			t.Errorf("no %q in:\n%.2000s", part, shown)
		}
	}
}

func TestOnlyItsOwnUserIsAnswered(t *testing.T) {
	l, other := newLab(t), newLab(t)
	if address := l.listener.Addr().(*net.TCPAddr); !address.IP.IsLoopback() || len(l.token) < 26 {
		t.Errorf("it listens on %v, with the token %q", address, l.token)
	}
	own := l.listener.Addr().String()
	for _, c := range []struct {
		path, host, origin string
		status             int
	}{
		{l.token + "/lab.js", own, "", 200},
		{l.token + "/script", "localhost:9000", "http://localhost:9000", 200}, // through ssh
		{l.token, own, "", 303},
		{l.token + "/go.mod", own, "", 404},
		{"", own, "", 403},
		{"stall", own, "", 403},
		{other.token + "/stall", own, "", 403},
		{l.token[1:] + "/lab.js", own, "", 403},
		{l.token + "/stall", "localhost.example:80", "", 403},
		{l.token + "/stall", own, "http://127.0.0.1:1", 403},
		{l.token + "/stall", own, "null", 403},
	} {
		r := httptest.NewRequest(http.MethodGet, "http://"+c.host+"/"+c.path, nil)
		r.Header.Set("Origin", c.origin)
		status, text := l.answer(r)
		if status != c.status || status == 403 && strings.Contains(text, l.token) {
			t.Errorf("%+v: status %d, with %.200s", c, status, text)
		}
	}
}

func TestALinkLosesItsHostAndItsToken(t *testing.T) {
	for link, want := range map[string]string{
		"": "stall", "tracker": "tracker", " stall?ranks=16\n": "stall?ranks=16", "stal": "", "?ranks=2": "", "%": "",
		"http://127.0.0.1:8123/TOKEN/script?script=run+1%0A": "script?script=run+1%0A",
		`stall?a="><b>`: "stall?a=%22%3E%3Cb%3E",
	} {
		if got, err := ParseLink(link); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v", link, got, err)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	l := newLab(t)
	for view, message := range map[string]string{
		"stall?ranks=100000":       `Ranks: "100000" is not a whole number from 1 to 256.`,
		"stall?machine=/etc/hosts": "Machine: ",
		"stall?slow=NaN":           `"NaN" is not a number from 0.01 to 1000.`,
		"stall?shift=1e300":        "Shift: ",
		"tracker?dump=1}]":         "Dump: ",
		"tracker?step=13":          "Step: ",
		"script?script=":           "Paste a script, a log, or both.",
		"script?atoms=many":        "Atoms (optional): ",
		"script?log=hello":         "log.lammps",
	} {
		status, page := l.get(view)
		want(t, status, 422, page, message)
	}
	status, page := l.paste(strings.Repeat("#\n", mostScriptBytes), "")
	want(t, status, 422, page, "Script: this is 512 KiB, and the lab takes 256 KiB.")
	status, page = l.paste("", strings.Repeat("#", mostRequestBytes))
	want(t, status, 422, page, "That is too much text")
}

func TestWorkThatTakesTooLongIsGivenUpAndKeepsItsTurn(t *testing.T) {
	l, release := newLab(t), make(chan struct{})
	l.patience = time.Millisecond
	for started := false; !started; started = len(l.turn) == 1 {
		_, err := l.inTurn(t.Context(), func(context.Context) result { <-release; return result{} })
		if err == nil || !strings.Contains(err.Error(), "the lab gives up after 1ms") {
			t.Fatal(err)
		}
	}
	if _, err := l.inTurn(t.Context(), func(context.Context) result { panic("out of turn") }); err == nil {
		t.Error("a second view was made beside the first")
	}
	close(release)
	l.patience = time.Minute
	made, err := l.inTurn(t.Context(), func(context.Context) result { return result{Above: "a"} })
	if made.Above != "a" {
		t.Error(err)
	}
}

func TestPastedTextTouchesNoFile(t *testing.T) {
	l, folder := newLab(t), t.TempDir()
	t.Chdir(folder)
	files := map[string]string{
		"secret.lmp": "fix hidden all temp/csvr 1 1 1 1\n", "in.lmp": "fix hidden all temp/csvr 1 1 1 1\n",
		"secret.data": "A title\n\n7654321 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n",
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("SECRET", "hidden")
	for line, message := range map[string]string{
		"include secret.lmp":                          "pasted text opens no file",
		"jump " + filepath.Join(folder, "secret.lmp"): "opens no file",
		"include in.lmp":                              "opens no file",
		`if "$(is_file(secret.lmp))" then "thermo 5"`: "may go either way",
		"read_data secret.data":                       "the data file, which cannot be read",
		"variable a file secret.lmp\nvariable b getenv SECRET\nfix ${b}${a} all aveforce 1 1 1":  "",
		"shell touch made\nlog made\nwrite_data made\nprint a file made\ndump d all atom 1 made": "",
	} {
		status, page := l.paste("pair_style lj/cut 2.5\nfix 1 all nve\n"+line+"\nthermo 1\nrun 10", "")
		want(t, status, 200, page, message)
		if strings.Contains(page, "fix hidden") || strings.Contains(page, "modelled:") {
			t.Errorf("%q has read something:\n%s", line, page)
		}
	}
	if entries, _ := os.ReadDir(folder); len(entries) != len(files) {
		t.Errorf("the folder now has %v", entries)
	}
}

func TestAScriptGetsItsPatchHoweverItWasSaved(t *testing.T) {
	l := newLab(t)
	for _, script := range []string{
		exampleScript(), "\ufeff" + strings.ReplaceAll(exampleScript(), "\n", "\r\n"),
		strings.TrimSpace(exampleScript()),
	} {
		status, page := l.paste(script, "")
		want(t, status, 200, page, "in.lmp:14: fix temp/csvr causes 82%", "They cut the copying by 71%.",
			"\n+fix             bath all nvt temp 300 300 100\n")
	}
}

func TestOnlyItsOwnerCanReadTheForwarder(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	path, err := Forwarder("http://127.0.0.1:1/TOKEN/stall?a=1&b=2")
	if err != nil {
		t.Fatal(err)
	}
	info, _ := os.Stat(path)
	if text, _ := os.ReadFile(path); info.Mode().Perm() != 0o600 || !strings.Contains(string(text), "a=1&amp;b=2") {
		t.Errorf("the mode is %v, and the text %s", info.Mode(), text)
	}
}

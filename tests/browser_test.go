//go:build browser

package tests

import (
	"bufio"
	"context"
	"encoding/base64"
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is a page in Chromium.
type tab struct {
	*testing.T
	ctx context.Context
}

func newTab(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true), chromedp.DisableGPU)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.Background(), 10*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); quit(); expire() })
	b := tab{t, ctx}
	b.do(chromedp.Navigate("about:blank"))
	return b
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func evaluate[T any](b tab, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.Fatalf("%s: %v", expression, err)
	}
	return value
}

// shows waits until the lab's result has a text, or ends the test.
func (b tab) shows(text string) {
	b.Helper()
	const result = `(document.querySelector("#result:not([aria-busy])")?.textContent ?? "")`
	for range 600 {
		if strings.Contains(evaluate[string](b, result), text) {
			return
		}
		time.Sleep(100 * time.Millisecond)
	}
	b.Fatalf("no %q in:\n%s", text, evaluate[string](b, result))
}

func (b tab) press(id string, keys ...string) {
	b.Helper()
	b.do(chromedp.Focus(chromedp.CSS("#"+id)), chromedp.KeyEvent(strings.Join(keys, "")))
}

// paste replaces a control's text, as a user's pasting does.
func (b tab) paste(id, text string) {
	evaluate[bool](b, fmt.Sprintf(`document.getElementById(%q).select(), document.getElementById(%[1]q).focus(),
		document.execCommand("insertText", false, %s)`, id, strconv.QuoteToASCII(text)))
}

// startLab returns the URL that the command prints, up to the name of the view.
func startLab(f folder, args ...string) (base, view string) {
	command := f.command(append([]string{binary(), "lab", "--no-browser"}, args...)...)
	command.Stdout = nil
	lines := bufio.NewScanner(must(command.StdoutPipe()))
	if err := command.Start(); err != nil || !lines.Scan() {
		f.Fatal(err, command.Stderr)
	}
	f.Cleanup(func() { _ = command.Wait() }) // its context has ended it
	at := strings.LastIndex(lines.Text(), "/") + 1
	return lines.Text()[:at], lines.Text()[at:]
}

func labFolder(t *testing.T) folder {
	f := newFolder(t)
	f.hung *= 3
	return f
}

func TestLabWorksByKeyboardAndKeepsItsStateInItsURL(t *testing.T) {
	f, b := labFolder(t), newTab(t)
	base, view := startLab(f)
	b.do(chromedp.Navigate(base + view))
	b.shows("from 42 to 76.7 Matom-steps/s")
	const width = `Math.max(...[...document.querySelectorAll('.timeline rect[fill="#e8590c"][height="18"]')]
		.map((bar) => bar.getBBox().width))`
	before := evaluate[float64](b, width)
	b.press("out", kb.Enter)
	b.shows(`mdsync lab "stall?zoom=-1"`)
	if ratio := before / evaluate[float64](b, width); ratio < 1.98 || ratio > 2.02 {
		t.Errorf("zooming out shrinks the slow copy %v times", ratio)
	}
	if focused := evaluate[string](b, "document.activeElement.id"); focused != "out" {
		t.Errorf("the focus has gone to %q", focused)
	}
	b.press("ranks", kb.ArrowDown)
	b.shows("4 of the 16 ranks are as slow")
	link := evaluate[string](b, "location.href")
	wantText(t, link, base+"stall?ranks=16&zoom=-1")

	otherBase, otherView := startLab(f, link)
	b.do(chromedp.Navigate(otherBase + otherView))
	b.shows("4 of the 16 ranks are as slow")
	if otherBase == base || evaluate[string](b, `document.getElementById("ranks").value`) != "16" {
		t.Errorf("the link opens as %s%s", otherBase, otherView)
	}

	b.do(chromedp.Navigate(base + "tracker"))
	b.shows("Step 1: half-kick, on the GPU.")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.shows("Step 1: drift, on the GPU.")
	b.do(chromedp.KeyEvent("n"))
	b.shows("Step 2: output, on the host.")
	b.shows("strategy full")
	b.press("sync", kb.ArrowDown)
	b.shows("all of it was needed")
	b.press("forget", kb.ArrowDown)
	b.shows("v did not go down for thermo")
	b.press("back", kb.Enter)
	b.shows("Step 2: half-kick, on the GPU.")
	b.do(chromedp.Reload())
	b.shows("Step 2: half-kick, on the GPU.")
	b.shows("thermo prints 1.44")
}

func TestLabAdvisesOnPastedTextWhichStaysText(t *testing.T) {
	f, b := labFolder(t), newTab(t)
	base, _ := startLab(f)
	b.do(chromedp.Navigate(base + "script"))
	b.shows("They cut the copying by 71%")
	const markup = `</textarea><img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`
	script := "\n# " + markup + "\n" + read(filepath.Join(root, "examples", "csvr.lmp"))
	b.paste("script", script)
	b.shows("in.lmp:14: fix temp/csvr causes")
	b.shows(markup)
	b.do(chromedp.Reload())
	b.shows(markup)
	if evaluate[string](b, `document.getElementById("script").value`) != script ||
		evaluate[bool](b, `document.title == "ran" || document.images.length > 0 || document.scripts.length > 1`) {
		t.Error("the pasted text has changed, or has become markup")
	}
	f.write("mine.lmp", script)
	f.write("safe.patch", evaluate[string](b, `document.querySelector("#result pre").textContent`))
	f.exec("patch", "mine.lmp", "safe.patch")
	wantText(t, f.read("mine.lmp"), "bath all nvt temp 1.0 1.0 0.5")

	recording := filepath.Join(root, "examples", "stall-recording")
	b.paste("script", read(filepath.Join(root, "examples", "stall.lmp")))
	b.paste("log", read(filepath.Join(recording, "log")))
	b.shows("in the log")
	b.paste("log", strings.Repeat("#", 20_000)+"\n"+read(filepath.Join(recording, "log")))
	b.shows("too long for a link")
}

// layoutFaults lists text that is cut off or lies on other text, and anything that the page fetched from elsewhere.
const layoutFaults = `(() => {
	const faults = performance.getEntriesByType("resource").map((entry) => entry.name)
		.filter((name) => !name.startsWith(location.origin));
	if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push("it scrolls sideways");
	for (const table of document.querySelectorAll("table"))
		if (table.rows[0].cells.length <= 3 && table.offsetWidth > table.parentElement.clientWidth + 1)
			faults.push("the narrow table " + table.rows[0].cells[0].textContent + " is cut off");
	for (const svg of document.querySelectorAll("figure > svg")) {
		const frame = svg.getBoundingClientRect(), seen = [];
		for (const text of svg.querySelectorAll("text")) {
			const box = text.getBoundingClientRect();
			if (box.left < frame.left - 1 || box.right > frame.right + 1 || box.bottom > frame.bottom + 1)
				faults.push(text.textContent + " is cut off");
			if (seen.some((o) => box.left < o.right - 1 && o.left < box.right - 1 &&
				box.top < o.bottom - 4 && o.top < box.bottom - 4))
				faults.push(text.textContent + " lies on other text");
			seen.push(box);
		}
	}
	return faults;
})()`

// MDSYNC_SCREENSHOTS names a folder in which to leave a picture of each.
func TestLabAndReportsFitAPhoneAndAProjector(t *testing.T) {
	f, b := labFolder(t), newTab(t)
	base, _ := startLab(f)
	pages := map[string]string{
		"lab-stall": base + "stall", "lab-script": base + "script",
		"lab-tracker": base + "tracker?fix=csvr&forget=v&dump=4&step=4&event=5",
	}
	for name, line := range map[string]string{
		"advise": "advise water --atoms 1e6", "record": "advise " + filepath.Join(root, "examples", "stall-recording"),
		"predict": "predict lj --atoms 1e7 --sweep ranks=1,4,64,1024", "run": "run csvr --sync full",
		"compare": "compare stall --repeats 2 --set lattice.cells=[12,6,6] --sweep thermo.every=2,20",
	} {
		f.exec(append([]string{binary()}, append(of(line), "--html", name+".html")...)...)
		pages[name] = "file://" + f.file(name+".html")
	}
	for name, url := range pages {
		for _, width := range []int64{360, 1280} {
			b.do(chromedp.EmulateViewport(width, 720), chromedp.Navigate(url))
			if faults := evaluate[[]string](b, layoutFaults); len(faults) > 0 {
				t.Errorf("%s at %d pixels: %q", name, width, faults)
			}
			if folder := os.Getenv("MDSYNC_SCREENSHOTS"); folder != "" {
				picture := must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100)))
				_ = os.WriteFile(filepath.Join(folder, fmt.Sprint(name, "-", width, ".png")), picture, 0o644)
			}
		}
		if name != "lab-tracker" {
			wantText(t, evaluate[string](b, `document.querySelector("main .verdict").textContent`), "What to do: ")
		}
		links := evaluate[[]string](b, `[...document.querySelectorAll("figure")].map((f) => f.querySelector("a").href)`)
		for _, link := range links {
			var saved struct{ XMLName xml.Name }
			err := xml.Unmarshal(must(base64.StdEncoding.DecodeString(link[strings.Index(link, ",")+1:])), &saved)
			if err != nil || saved.XMLName != (xml.Name{Space: "http://www.w3.org/2000/svg", Local: "svg"}) {
				t.Errorf("%s saves a figure as %v: %v", name, saved.XMLName, err)
			}
		}
		if len(links) == 0 {
			t.Errorf("%s has no figure", name)
		}
	}
}

func TestLabStartsABrowserWithoutShowingItsToken(t *testing.T) {
	f, b := labFolder(t), newTab(t)
	exists := func(path string) bool { _, err := os.Stat(path); return err == nil }
	opened := f.file("opened")
	f.write("xdg-open", "#!/bin/sh\necho \"$@\" >opening && mv opening opened\n")
	if err := os.Chmod(f.file("xdg-open"), 0o700); err != nil {
		t.Fatal(err)
	}
	f.env = append(f.env, "DISPLAY=:0", onPath(f.path))
	command := f.command(binary(), "lab", "tracker?sync=reduce")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	f.await("a browser", time.Minute, func() bool { return exists(opened) })
	link := strings.TrimSpace(read(opened))
	b.do(chromedp.Navigate(link))
	f.await("the lab in the tab", time.Minute, func() bool {
		at, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.hostname")) // it fails while the tab moves on
		return at == "127.0.0.1"
	})
	b.shows(`mdsync lab "tracker?sync=reduce"`)
	if token := evaluate[string](b, `location.pathname.split("/")[1]`); token == "" || strings.Contains(link, token) {
		t.Errorf("the browser was given %s, and the token is %q", link, token)
	}
	if err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait()); err != nil {
		t.Fatal(err, command.Stderr)
	}
	if exists(must(url.Parse(link)).Path) {
		t.Errorf("%s is left, with the token", link)
	}
}

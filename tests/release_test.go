//go:build tools

package tests

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// snapshot builds a release of the working tree, and unpacks two of its archives into a folder that has nothing else.
func snapshot(t *testing.T) (f folder, linux, windows string) {
	repository := newFolder(t)
	repository.hung *= 6
	repository.clone()
	repository.exec("git", "remote", "add", "origin", "https://github.com/mdsync/mdsync.git") // it is only named
	repository.exec("cffconvert", "--validate")
	repository.exec("goreleaser", "release", "--snapshot")
	archive := func(ending string) string {
		found := must(filepath.Glob(repository.file("build/release/mdsync_*_" + ending)))
		if len(found) != 1 {
			t.Fatalf("these archives end in %s: %q", ending, found)
		}
		return found[0]
	}
	for _, other := range of("linux_arm64.tar.gz darwin_amd64.tar.gz darwin_arm64.tar.gz windows_arm64.zip") {
		archive(other)
	}
	f = newFolder(t)
	f.exec("tar", "-xf", archive("linux_amd64.tar.gz"))
	f.exec("unzip", "-q", archive("windows_amd64.zip"))
	return f, must(filepath.Glob(f.file("*linux*/mdsync")))[0], must(filepath.Glob(f.file("*windows*/mdsync.exe")))[0]
}

func TestASnapshotReleaseWorksOutsideTheCheckout(t *testing.T) {
	unpacked, linux, windows := snapshot(t)
	wantText(t, unpacked.exec(linux, "--version").stdout, "mdsync version 0.1.0+")
	t.Run("README", func(t *testing.T) {
		f := newFolder(t, onPath(filepath.Dir(linux)))
		for _, lines := range consoleCommands(t, filepath.Join(root, "README.md")) {
			f.playCommand(lines)
		}
	})
	t.Run("Wine", func(t *testing.T) { underWine(t, linux, windows) })
}

// wine returns a folder in which Wine runs Go's programs.
func wine(t *testing.T) folder {
	prefix := t.TempDir()
	// PoCL's handler of that signal would take the place of Wine's own.
	f := newFolder(t, "WINEPREFIX="+prefix, "WINEDEBUG=-all", "POCL_SIGFPE_HANDLER=0", "MDSYNC_OPENCL_LIBRARY=")
	t.Cleanup(func() { _ = exec.Command("env", "WINEPREFIX="+prefix, "wineserver", "-k").Run() }) // it may have ended
	f.exec("sh", "-c", "wineboot --init >/dev/null 2>&1")
	// Wine 8 lacks the library that Go takes random bytes from, but has the same function under an older name.
	f.write("random.def", "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
	f.exec("x86_64-w64-mingw32-ld", "--shared", "-e", "0", "random.def",
		"-o", filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll"))
	return f
}

// underWine holds the Windows build to the Linux one: in what they write, go on from, and refuse to overwrite.
func underWine(t *testing.T, linux, windows string) {
	folders := map[string]folder{linux: newFolder(t), "wine " + windows: wine(t)}
	var results []string
	for program, f := range folders {
		mdsync := func(args ...string) outcome { return f.try(slices.Concat(of(program), args)...) }
		run := func(args ...string) outcome {
			o := mdsync(slices.Concat([]string{"run"}, small(`dump=[{file="a.dump.gz",every=10}]`,
				`restart={file="a.restart",every=20}`, "run.write_data=a.data"), of("--ranks 2"), args)...)
			if o.status != 0 {
				t.Fatalf("%s: status %d\n%s", program, o.status, o.stderr)
			}
			return o
		}
		run(of("--set run.steps=40 --json a.json")...)
		run(of("--set run.steps=60 --json a.json --set restart.from=a.restart")...)
		wantText(t, run("--json", "-").stdout, `"schema": 1`)
		run(of("--set run.steps=40 --json a.json --html a.html")...)
		f.exec("ln", "a.data", "same.data")
		mdsync("run", "lj", "--set", "run.write_data=a.data", "--json", "same.data").fails(t, 2, "overwritten")
		if left := must(filepath.Glob(f.file(".mdsync-*"))); left != nil {
			t.Errorf("%s left %q", program, left)
		}
		results = append(results, f.read("a.data")+f.exec("gzip", "-dc", "a.dump.gz").stdout+
			mdsync("predict", "grace").stdout+mdsync("advise", "water").stdout)
	}
	if results[0] != results[1] || !strings.Contains(results[0], "fix temp/csvr causes") {
		t.Errorf("the two builds differ:\n%s", cmp.Diff(results[0], results[1]))
	}
	wantText(t, folders["wine "+windows].exec("wine", windows, "doctor").stdout, "opencl:0")
}

package tests

import (
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mdsync/mdsync/internal/engine/summary"
)

// begin starts a command, and returns once a.dump has grown past some bytes.
func (f folder) begin(bytes int64, words ...string) *exec.Cmd {
	command := f.command(words...)
	if err := command.Start(); err != nil {
		f.Fatal(err)
	}
	f.awaitDump("a.dump", bytes)
	return command
}

func (f folder) awaitDump(dump string, bytes int64) {
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		if info, err := os.Stat(f.file(dump)); err == nil && info.Size() > bytes {
			return
		}
	}
	f.Fatal("the dump does not grow")
}

var endless = small("run.steps=1000000000", `dump=[{file="a.dump",every=3}]`)

func TestInterruptLeavesWholeFrames(t *testing.T) {
	t.Parallel()
	signals := map[string]syscall.Signal{"INT": syscall.SIGINT, "HUP": syscall.SIGHUP, "TERM": syscall.SIGTERM}
	if signal.Ignored(syscall.SIGHUP) { // under nohup, which the command would inherit unless this process catches it
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	matrix(t, func(f folder, v []string) {
		command := f.begin(100_000,
			slices.Concat([]string{binary(), "run", "--ranks", v[0], "--sync", v[1], "--json", "s.json"}, endless)...)
		// timeout sends a second SIGTERM. Here they keep coming until the program has gone.
		ended := make(chan error)
		go func() { ended <- command.Wait() }()
		for command.Process.Signal(signals[v[2]]) == nil && v[2] == "TERM" {
			time.Sleep(100 * time.Microsecond)
		}
		f.finish(command, <-ended).fails(f, 1, "interrupted after step")
		s := decode[summary.Summary](f, "s.json")
		rows := len(dumpRows(f.read("a.dump")))
		if !s.Interrupted || rows != 500*int(s.Steps/3+1) || s.Thermo[len(s.Thermo)-1]["step"] != float64(s.Steps) {
			f.Errorf("%d rows after %d steps", rows, s.Steps)
		}
	}, of("1 3"), of("reduce async"), of("INT HUP TERM"))
}

func TestInterruptOnALastStepEndsTheScript(t *testing.T) {
	t.Parallel()
	matrix(t, func(f folder, v []string) {
		script := "lattice fcc 0.8\nregion b block 0 4 0 4 0 4\ncreate_box 1 b\n" +
			"create_atoms 1 box\nmass 1 1\npair_style lj/cut 2.5\npair_coeff * * 1 1\n" +
			"fix 1 all nve\ndump 1 all atom 1 a.dump\n" + strings.Repeat("run "+v[1]+"\n", 3000) + "print finished\n"
		command := f.begin(1, binary(), "run", f.write("in", script), "--ranks", v[0])
		if err := command.Process.Signal(os.Interrupt); err != nil {
			f.Fatal(err)
		}
		o := f.finish(command, command.Wait())
		o.fails(f, 1, "interrupted after step")
		if strings.Contains(o.stdout, "finished") {
			f.Error("the script went on")
		}
	}, of("1 2"), of("0 1"))
}

func TestInterruptRespectsNohup(t *testing.T) {
	t.Parallel()
	f := newFolder(t)
	command := f.begin(1, slices.Concat([]string{"nohup", binary(), "run"}, endless)...)
	for _, sent := range []os.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		f.awaitDump("a.dump", must(os.Stat(f.file("a.dump"))).Size()+200_000)
		if err := command.Process.Signal(sent); err != nil {
			t.Fatal(err)
		}
	}
	f.finish(command, command.Wait()).fails(t, 1, "interrupted after step")
}

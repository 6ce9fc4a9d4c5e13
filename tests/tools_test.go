//go:build tools

package tests

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// clone makes a repository of the working tree, and returns its commit.
func (f folder) clone() string {
	f.exec("bash", "-o", "pipefail", "-c", `git -C "$0" ls-files -z --cached --others --exclude-standard |
		tar -C "$0" --null --ignore-failed-read -T - -c | tar -x`, root)
	f.exec("sh", "-ec",
		"git init -q -b main; git add -A; git -c user.name=test -c user.email=test@invalid commit -qm Copy")
	return strings.TrimSpace(f.exec("git", "rev-parse", "HEAD").stdout)
}

func TestInstalledCommandNeedsNoCheckout(t *testing.T) {
	repository, installed := newFolder(t), t.TempDir()
	commit := repository.clone()
	// Our own module comes from that repository, and all others from those that are downloaded already.
	downloads := filepath.Join(strings.TrimSpace(repository.exec("go", "env", "GOMODCACHE").stdout),
		"cache", "download")
	f := newFolder(t, onPath(installed), "GOBIN="+installed, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw",
		"GOPROXY=file://"+downloads, "GOSUMDB=off", "GOPRIVATE=github.com/mdsync/mdsync", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository.path+".insteadOf",
		"GIT_CONFIG_VALUE_0=https://github.com/mdsync/mdsync")
	f.exec("go", "install", "github.com/mdsync/mdsync/cmd/mdsync@main")
	if err := os.RemoveAll(repository.path); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"mdsync --version":                "+" + commit[:12],
		"mdsync run":                      "for 100 steps with 32000 atoms",
		"mdsync advise water":             "water:14: fix temp/csvr causes",
		"mdsync predict --html page.html": "The slow hosts take the speed from",
		"mdsync compare":                  "Every run ended in the same state",
	} {
		wantText(t, f.exec("sh", "-c", line).stdout, want)
	}
}

var (
	codeSpan     = regexp.MustCompile("`([^`]+)`")
	commandStart = regexp.MustCompile(`^((mdsync|go|mpirun|srun|\.) |scripts/|\.ci/|tests/\S+ )`)
	// What a reader would put in place of each capitalized word.
	placeholders = strings.NewReplacer(
		" [INPUT]", "", " [NAME]", "", " [LINK]", "",
		"INPUT", "lj", "SCRIPT", "examples/water.lmp", "FILE", "saved.toml",
		"REF NEW", "tests/reference/lj.thermo tests/reference/lj.thermo", "in.mine", "tests/reference/mixture.lmp",
		"FOLDER", "examples/stall-recording", "COMMAND", "tests/copies/lmp-kokkos -in examples/stall.lmp",
	)
	// These would take hours, or never end.
	cutShort = map[string]string{
		"go run ./tests/bench": " -repeats 1 -only '^LJ, double'", "-fuzz": " -fuzztime 10x",
		"-tags opencl": " -run DeviceMovesExactBytes", "-bench Recording": " -benchtime 1x",
		"./tests/armmodel": " -only List",
	}
)

// otherCommands lists those of a page's sh blocks and of its running text.
func otherCommands(page string) (commands []string) {
	for _, block := range fenced.FindAllStringSubmatch(read(page), -1) {
		for line := range strings.Lines(strings.ReplaceAll(block[2], "\\\n", "")) {
			if command, _, _ := strings.Cut(line, " #"); block[1] == "sh" && len(of(command)) > 0 {
				commands = append(commands, strings.Join(of(command), " "))
			}
		}
	}
	for _, span := range codeSpan.FindAllStringSubmatch(fenced.ReplaceAllString(read(page), ""), -1) {
		_, notAProgram := exec.LookPath(filepath.Join(root, span[1]))
		if commandStart.MatchString(span[1]) || notAProgram == nil {
			commands = append(commands, strings.Join(of(span[1]), " "))
		}
	}
	return commands
}

// runElsewhere reports whether a command is CI itself, one of its steps, or TestSlurmRunsTheDocsLines's.
func runElsewhere(command string) bool {
	steps := read(filepath.Join(root, ".ci", "run")) + read(filepath.Join(root, ".ci", "full"))
	isStep := regexp.MustCompile(`(?m)^ *step (.* )?` + regexp.QuoteMeta(command) + `$`).MatchString(steps)
	return isStep || command == ".ci/run" || command == ".ci/full" || strings.HasPrefix(command, "srun ")
}

// This runs, in a clone, each command of the docs that TestDocs does not.
func TestDocsOtherCommands(t *testing.T) {
	installed := t.TempDir()
	// A reader's shell has no variable that hides OpenCL, as this suite's has.
	f := newFolder(t, onPath(installed), "GOBIN="+installed, "MDSYNC_FULL=", "MDSYNC_OPENCL_LIBRARY=",
		"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_rmaps_base_oversubscribe=1",
		"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo")
	f.hung *= 6
	commit := f.clone()
	var done []string
	for _, page := range pages() {
		for _, command := range otherCommands(page) {
			if runElsewhere(command) || slices.Contains(done, command) {
				continue
			}
			done = append(done, command)
			line := placeholders.Replace(command)
			for part, flags := range cutShort {
				if strings.Contains(line, part) {
					line += flags
				}
			}
			if strings.HasPrefix(line, "mdsync lab") { // it serves until Ctrl-C
				line = "timeout --preserve-status --signal INT 5 " + line + " --no-browser"
			}
			t.Run(command, func(t *testing.T) {
				own := f
				own.T = t
				own.exec("bash", "-ec", line)
			})
		}
	}
	wantText(t, f.exec(filepath.Join(installed, "mdsync"), "--version").stdout, "+"+commit[:12])
	// Those that remake files must give what is committed.
	f.exec("git", "diff", "--exit-code", "--stat", "--", "gpu", "internal", "docs", "tests")
	if len(done) < 30 {
		t.Errorf("only these were found: %q", done)
	}
}

// Return addresses lie elsewhere on arm64, and may be signed.
func TestRecordWorksOnArm64(t *testing.T) {
	const compiler = "aarch64-linux-gnu-gcc"
	for _, protection := range []string{"-mbranch-protection=none", "-mbranch-protection=standard"} {
		f := jobFolder(t, "fix 1 all nve; thermo 10; fix 2 all print 1 text; run 100", "HOST_FIX=1",
			"CC="+compiler+" -Wall -Wextra -Werror "+protection)
		job := f.exec(binary(), "record", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu",
			buildFake(compiler, f.file("lmp"), protection), "-sf", "kk", "-in", "in.lmp")
		d, text := f.diagnose("mdsync-recording")
		wantBytes(t, job, d.Ranks[0])
		wantText(t, text, "for 100 steps", "The fix print at in.lmp:12 causes 100%")
	}
}

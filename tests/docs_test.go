package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func pages() []string {
	return append([]string{filepath.Join(root, "README.md")},
		must(filepath.Glob(filepath.Join(root, "docs", "*.md")))...)
}

var fenced = regexp.MustCompile("(?s)```(\\w*)(\n.*?)\n```")

// TestDocs runs each page's console blocks. A line that starts with "$ " is a command. The others must appear
// in its output, with … for any text. TestDocsOtherCommands runs those that need more than Go, or more time.
func TestDocs(t *testing.T) {
	t.Parallel()
	commands := 0
	for _, page := range pages() {
		session := consoleCommands(t, page)
		commands += len(session)
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			f := readersFolder(t)
			for _, lines := range session {
				f.playCommand(lines)
			}
		})
	}
	if commands < 30 {
		t.Errorf("only %d commands were found", commands)
	}
}

// consoleCommands returns each command of a page, and then the lines that it must print.
func consoleCommands(t *testing.T, page string) (commands [][]string) {
	for _, block := range fenced.FindAllStringSubmatch(read(page), -1) {
		if !slices.Contains(of("console sh go toml text"), block[1]) {
			t.Errorf("%s: no test would run a block of kind %q", page, block[1])
		}
		for _, part := range strings.Split(block[2], "\n$ ")[1:] {
			commands = append(commands, strings.Split(part, "\n"))
		}
	}
	return commands
}

// readersFolder looks like the checkout, and has examples that may be edited.
func readersFolder(t *testing.T) folder {
	f := newFolder(t, onPath(filepath.Dir(binary())))
	f.exec("cp", "-R", filepath.Join(root, "examples"), ".")
	f.exec("ln", "-s", filepath.Join(root, "tests"), filepath.Join(root, "docs"), ".")
	// In a workspace, the examples use the packages that are compiled already.
	f.write("go.mod", "module reader\n")
	f.exec("go", "work", "init", ".", root)
	f.exec("go", "mod", "edit", "-go", regexp.MustCompile(`go (\S+)`).FindStringSubmatch(f.read("go.work"))[1])
	return f
}

func (f folder) playCommand(lines []string) {
	for strings.HasSuffix(lines[0], `\`) {
		lines = append([]string{lines[0] + "\n" + lines[1]}, lines[2:]...)
	}
	o := f.try("sh", "-c", strings.Replace(lines[0], "go run ./cmd/mdsync", "mdsync", 1)) // which is built already
	if (o.status != 0) != strings.Contains(lines[0], "# fails") {
		f.Errorf("%s: status %d\n%s", lines[0], o.status, o.stderr)
	}
	for _, line := range lines[1:] {
		pattern := strings.NewReplacer(" ", " +", "…", ".*").Replace(regexp.QuoteMeta(strings.Join(of(line), " ")))
		if !regexp.MustCompile(`(?m)^ *` + pattern + `$`).MatchString(o.stdout + o.stderr) {
			f.Errorf("%s: no line %q in:\n%s%s", lines[0], line, o.stdout, o.stderr)
		}
	}
}

// These are the claims of the lesson that none of its commands shows.
func TestLessonsTimelineAndLastAnswersAreRight(t *testing.T) {
	t.Parallel()
	f, lesson := readersFolder(t), read(filepath.Join(root, "docs", "lesson.md"))
	f.exec(binary(), "predict", "grace", "--html", "grace.html")
	if !strings.Contains(f.read("grace.html"), f.read("docs/timeline.svg")) {
		t.Error("docs/timeline.svg is not what the page of mdsync predict grace saves")
	}
	for example, c := range map[string]struct{ old, edited, answer string }{
		"thermostat": {"Log: os.Stdout", "Log: os.Stdout, Forget: md.V", "0.633"},
		"observer":   {"Fields: md.V", "Fields: md.V | md.ID", "step 50: atom 816 moves at 3.76"},
	} {
		path := "examples/" + example + "/main.go"
		f.write(path, strings.Replace(f.read(path), c.old, c.edited, 1))
		wantText(t, f.exec("go", "run", "./examples/"+example).stdout, c.answer)
		wantText(t, lesson, c.answer)
	}
	wantText(t, f.exec(binary(), "run", "lj", "--set", "lattice.cells=[10,10,10]", "--set", "run.steps=20").stdout,
		" 0.633")
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	anchors := func(page string) (names []string) {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(read(page), -1) {
			plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
			names = append(names, strings.ReplaceAll(plain, " ", "-"))
		}
		return names
	}
	for _, page := range pages() {
		prose := fenced.ReplaceAllString(read(page), "")
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(prose, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if link[2] != "" && !slices.Contains(anchors(target), link[2]) {
				t.Errorf("%s: %s has no heading %s", page, target, link[2])
			}
		}
	}
}

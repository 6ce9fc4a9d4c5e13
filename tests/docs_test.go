package tests

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestDocs runs each page's console blocks, in a folder that links to the sources. A line that
// starts with "$ " is a command. The others must appear in its output, with … for any text.
func TestDocs(t *testing.T) {
	pages := append(must(filepath.Glob(filepath.Join(root, "docs", "*.md"))), filepath.Join(root, "README.md"))
	commands := 0
	for _, page := range pages {
		f := newFolder(t, "PATH="+filepath.Dir(binary())+string(os.PathListSeparator)+os.Getenv("PATH"))
		for _, entry := range must(os.ReadDir(root)) {
			if name := entry.Name(); name == "examples" {
				f.exec("cp", "-R", filepath.Join(root, name), name)
			} else if entry.IsDir() || strings.HasPrefix(name, "go.") || strings.HasSuffix(name, ".go") {
				f.exec("ln", "-s", filepath.Join(root, name), name)
			}
		}
		for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(read(page), -1) {
			for _, part := range strings.Split(block[1], "\n$ ")[1:] {
				commands++
				f.playCommand(strings.Split(part, "\n"))
			}
		}
		for _, link := range regexp.MustCompile(`\]\(([^)#:]+)[)#]`).FindAllStringSubmatch(read(page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if commands < 10 {
		t.Errorf("only %d commands were found", commands)
	}
}

func (f folder) playCommand(lines []string) {
	o := f.try("sh", "-c", lines[0])
	if (o.status != 0) != strings.Contains(lines[0], "# fails") {
		f.Errorf("%s: status %d\n%s", lines[0], o.status, o.stderr)
	}
	for _, line := range lines[1:] {
		pattern := strings.NewReplacer(" ", " +", "…", ".*").Replace(regexp.QuoteMeta(strings.Join(strings.Fields(line), " ")))
		if !regexp.MustCompile(`(?m)^ *` + pattern + `$`).MatchString(o.stdout + o.stderr) {
			f.Errorf("%s: no line %q in:\n%s%s", lines[0], line, o.stdout, o.stderr)
		}
	}
}

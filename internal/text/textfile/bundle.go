package textfile

import (
	"embed"
	"path"
	"strings"
)

// Bundle is the files of one folder that the program holds. Each is named without its suffix.
type Bundle struct {
	Files  embed.FS
	Folder string // empty, or with a slash at its end
	Suffix string
}

func (b Bundle) Names() (names []string) {
	entries, _ := b.Files.ReadDir(path.Clean(b.Folder)) // embedded, so it is there
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), b.Suffix))
	}
	return names
}

func (b Bundle) Text(name string) (text string, found bool) {
	data, err := b.Files.ReadFile(b.Folder + name + b.Suffix)
	return string(data), err == nil
}

package recording

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"

	"github.com/mdsync/mdsync/internal/input/lammps"
)

// Job is the script that was recorded, and how lmp was started with it.
type Job struct {
	Name        string // as lmp was given it
	Path        string // of the recording's copy
	CommandLine lammps.CommandLine
	Directory   string // in which lmp was started
	// Kept is the folder with the files that the script reads. Without one, they are looked for in Directory.
	Kept string
}

// Job returns nil if the recording has no script.
func (r *Recording) Job() *Job {
	job := &Job{
		Path: filepath.Join(r.Folder, ScriptFile), CommandLine: lammps.ParseCommandLine(r.Ranks[0].Command),
		Directory: r.Ranks[0].Directory,
	}
	if _, err := os.Stat(job.Path); err != nil {
		return nil
	}
	job.Name = cmp.Or(job.CommandLine.Script, ScriptFile)
	// Only rank 0 keeps the command line. A job that loaded the library almost surely had this flag.
	job.CommandLine.Suffix = job.CommandLine.Suffix || r.Ranks[0].Command == nil
	if kept := filepath.Join(r.Folder, InputsDir); IsFolder(kept) {
		job.Kept = kept
	}
	return job
}

// KeptName turns any path of the script's into the name of one file, so that none leads out of the folder.
func KeptName(name string) string { return url.PathEscape(name) }

// Locate returns the path of a file that the script names.
func (j *Job) Locate(name string) string {
	switch {
	case name == j.Name:
		return j.Path
	case j.Kept != "":
		return filepath.Join(j.Kept, KeptName(name))
	case filepath.IsAbs(name):
		return name
	}
	return filepath.Join(j.Directory, name)
}

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"runtime/pprof"

	"github.com/spf13/pflag"

	"github.com/mdsync/mdsync/internal/engine/summary"
	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/input/config"
	"github.com/mdsync/mdsync/internal/text/outfile"
	"github.com/mdsync/mdsync/internal/tools/recording"
	"github.com/mdsync/mdsync/internal/tools/report"
)

// resultFiles are the files that flags ask for.
type resultFiles struct {
	json, trace, html, csv, profile, machine, junit, patch string

	superseded map[string]func() error // by path, for those that were set aside
}

func (f *resultFiles) flags(flags *pflag.FlagSet) {
	flags.StringVar(&f.json, "json", "", "write the summary to `FILE`")
	flags.StringVar(&f.trace, "trace", "", "write a Chrome/Perfetto trace to `FILE`")
	flags.StringVar(&f.html, "html", "", "write a self-contained report to `FILE`")
}

func (f *resultFiles) needDetail() bool { return f.trace != "" || f.html != "" }

func (f *resultFiles) needRows() bool { return f.json != "" || f.html != "" }

// setAside moves earlier results out of the way, so that a run that fails leaves none that look new.
func (f *resultFiles) setAside() (err error) {
	if err := f.checkKinds(); err != nil {
		return err
	}
	f.superseded = map[string]func() error{}
	for _, path := range f.paths() {
		f.superseded[path], err = outfile.SetAside(path)
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *resultFiles) paths() map[string]string {
	paths := map[string]string{
		"--json": f.json, "--trace": f.trace, "--html": f.html, "--csv": f.csv, "--junit": f.junit,
		"--cpuprofile": f.profile, "--save-machine": f.machine, "--patch": f.patch,
	}
	maps.DeleteFunc(paths, func(_, path string) bool { return path == "" })
	return paths
}

// claim refuses a file that cannot be written, or would overwrite an input or another.
func (f *resultFiles) claim(inputs []string) error {
	claims := outfile.NewClaims()
	for _, path := range inputs {
		if path != "" {
			_ = claims.Reads(path, "an input") // nothing is written yet
		}
		// A recording's files look like JSON reports, so checkKinds would let --json replace one.
		ranks, _ := recording.RanksIn(path)
		for _, rank := range ranks {
			_ = claims.Reads(filepath.Join(path, recording.RankFile(rank)), "an input")
		}
	}
	for _, flag := range config.Names(f.paths()) {
		err := cmp.Or(claims.Open(f.paths()[flag], flag), outfile.Writable(f.paths()[flag], flag, false))
		if err != nil {
			return err
		}
	}
	return f.checkKinds()
}

// store writes the runs. value is what --json holds.
func (f *resultFiles) store(value any, runs ...*summary.Summary) error {
	if len(runs) == 0 || runs[0] == nil {
		return nil
	}
	return errors.Join(
		f.writeJSON(value),
		f.write(f.trace, func(out io.Writer) error { return report.Trace(out, runs) }),
		f.write(f.html, func(out io.Writer) error { return report.HTML(out, runs) }),
		f.write(f.csv, func(out io.Writer) error { return report.CSV(out, runs) }),
	)
}

func (f *resultFiles) write(path string, contents func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	if err := outfile.Replace(path, contents); err != nil || f.superseded[path] == nil {
		return err
	}
	return f.superseded[path]()
}

func (f *resultFiles) writeJSON(value any) error {
	return f.write(f.json, func(out io.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}

// profiled runs work under --cpuprofile. Bad input leaves an older profile alone.
func (f *resultFiles) profiled(leads bool, work func() error) error {
	if f.profile == "" || !leads {
		return work()
	}
	var samples bytes.Buffer
	if err := pprof.StartCPUProfile(&samples); err != nil {
		return err
	}
	err := work()
	pprof.StopCPUProfile()
	if fault.ExitStatus(err) == 2 || f.checkKinds() != nil {
		return err
	}
	return errors.Join(err, f.write(f.profile, func(out io.Writer) error {
		_, err := samples.WriteTo(out)
		return err
	}))
}

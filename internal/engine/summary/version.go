package summary

import (
	"runtime/debug"
	"slices"

	"golang.org/x/mod/module"
)

const release, modulePath = "0.1.0", "github.com/mdsync/mdsync"

// Version returns the release, and the commit when the build recorded one.
func Version() string {
	info, recorded := debug.ReadBuildInfo()
	if !recorded {
		return release
	}
	return versionOf(info)
}

func versionOf(info *debug.BuildInfo) string {
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	// In another's program, those describe that one's checkout.
	if commit := settings["vcs.revision"]; commit != "" && info.Main.Path == modulePath {
		if settings["vcs.modified"] == "true" {
			return release + "+" + shortened(commit) + ".modified"
		}
		return release + "+" + shortened(commit)
	}
	// A module that was fetched has its commit in its version, unless that is a tag.
	for _, m := range slices.Concat([]*debug.Module{&info.Main}, info.Deps) {
		if m.Path != modulePath || m.Replace != nil {
			continue
		}
		if commit, err := module.PseudoVersionRev(m.Version); err == nil {
			return release + "+" + commit
		}
		if module.CanonicalVersion(m.Version) != "" {
			return release + "+" + m.Version
		}
	}
	return release
}

func shortened(commit string) string { return commit[:min(len(commit), 12)] }

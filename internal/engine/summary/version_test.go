package summary

import (
	"runtime/debug"
	"testing"
)

func TestVersionNamesOurOwnCommit(t *testing.T) {
	checkout := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{
			{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: modified},
		}
	}
	ours, theirs := debug.Module{Path: modulePath, Version: "(devel)"}, debug.Module{Path: "example.org/student"}
	fetched := debug.Module{Path: modulePath, Version: "v0.0.0-20260101000000-aaaabbbbcccc"}
	replaced := debug.Module{Path: modulePath, Version: fetched.Version, Replace: &ours}
	for _, c := range []struct {
		info debug.BuildInfo
		want string
	}{
		{debug.BuildInfo{Main: ours}, ""},
		{debug.BuildInfo{Main: ours, Settings: checkout("false")}, "+0123456789ab"},
		{debug.BuildInfo{Main: ours, Settings: checkout("true")}, "+0123456789ab.modified"},
		{debug.BuildInfo{Main: fetched}, "+aaaabbbbcccc"},
		{debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: "v1.2.3"}}, "+v1.2.3"},
		{debug.BuildInfo{Main: theirs, Settings: checkout("false"), Deps: []*debug.Module{&fetched}}, "+aaaabbbbcccc"},
		{debug.BuildInfo{Main: theirs, Settings: checkout("false"), Deps: []*debug.Module{&replaced}}, ""},
	} {
		if got := versionOf(&c.info); got != release+c.want {
			t.Errorf("%s, want %s, for:\n%v", got, release+c.want, &c.info)
		}
	}
}

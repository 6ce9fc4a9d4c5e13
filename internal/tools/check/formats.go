package check

import (
	"regexp"

	"github.com/mdsync/mdsync/internal/fault"
)

// unreadable are the formats that get given to check in vain, and how each one starts.
// To a pattern, each byte that is not UTF-8 is one character.
var unreadable = []struct{ start, name string }{
	{`^mdsync restart \d|^LammpS RestartT`, "a restart file"},
	{`(?s)^.{8}DUMP(ATOM|CUSTOM)`, "a binary dump"},
	{`(?s)^.{4}CORD`, "a DCD trajectory"},
	{`^\x00\x00\x07`, "an XTC or TRR trajectory"},
	{`^CDF[\x01\x02\x05]`, "a NetCDF file"},
	{`^.HDF\r\n`, "an HDF5 file"},
	{`^\(\x{FFFD}/\x{FFFD}`, "a file compressed with zstd"},
	{`^.7zXZ`, "a file compressed with xz"},
	{`^BZh\d1AY`, "a file compressed with bzip2"},
	{`^PK\x03\x04`, "a zip archive"},
	{`\x00`, "a binary file"},
	{`^---\s+creator:`, "a YAML dump"},
	{`^Number of particles =`, "a CFG dump"},
	{`(?m)^ITEM: NUMBER OF ENTRIES`, "a dump of style local"},
	{`(?m)^ITEM: GRID`, "a dump of style grid"},
	{`^# vtk DataFile|<VTKFile`, "a VTK file"},
	{`^# (Time-averaged|Chunk-averaged|Time-correlated|Histogrammed) data|^# Fix print output`, "the file of a fix"},
	{`^.*\s+(\s*\d+\s+\w+[ \t]*[\r\n])*\s*\d+\s+atom\s+types\b`, "a data file"},
}

const readable = "check reads logs, tables of thermo, summaries, LAMMPS's text dumps and XYZ files"

func refuseUnreadable(s source) {
	start, _ := s.Peek(s.Size()) // a failed read shows again when it is parsed
	for _, format := range unreadable {
		if regexp.MustCompile(format.start).Match(start) {
			fault.Raisef("%s: it is %s, and %s", s.name, format.name, readable)
		}
	}
}

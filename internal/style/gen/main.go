// Command gen writes the manual's tables of styles from the registries. Its argument is the manual's folder.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/mdsync/mdsync/internal/fault"
	"github.com/mdsync/mdsync/internal/style"
	_ "github.com/mdsync/mdsync/internal/style/compute"
	_ "github.com/mdsync/mdsync/internal/style/fix"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/style/pair"
)

var pages = []string{"styles.md", "potentials.md"}

func main() {
	for _, page := range pages {
		path := filepath.Join(os.Args[1], page)
		fault.Raise(os.WriteFile(path, []byte(filled(string(fault.Must(os.ReadFile(path))))), 0o644))
	}
}

var place = regexp.MustCompile(`(?s)<!-- generated: (\w+) -->.*?<!-- end -->`)

// filled returns a page with its tables as they should be.
func filled(page string) string {
	tables := map[string]string{
		"fixes":    styleTable(style.FixKind, "Fix", "`f_ID`; `f_ID[k]`"),
		"computes": styleTable(style.ComputeKind, "Compute", "`c_ID`; `c_ID[k]`"),
		"pairs":    pairTable(),
	}
	return place.ReplaceAllStringFunc(page, func(old string) string {
		name := place.FindStringSubmatch(old)[1]
		return fmt.Sprintf("<!-- generated: %s -->\n\n%s\n<!-- end -->", name, tables[name])
	})
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func head(cells ...string) string { return row(cells...) + strings.Repeat("|---", len(cells)) + "|\n" }

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func label(kind, name string) string {
	inLAMMPS, _ := kokkos.Lookup(kind, name)
	return "`" + name + "`" + when(!inLAMMPS.OnGPU, " †")
}

func styleTable(kind style.Kind, heading, values string) string {
	table := head(heading, "Arguments and keywords", values)
	for _, name := range kind.Styles() {
		about := kind.About(name)
		table += row(label(string(kind), name)+when(about.Minimizes, " ↓"), about.Arguments, about.Values)
	}
	return table
}

func pairTable() string {
	table := head("`pair_style`", "Its arguments", "Those of `pair_coeff`", "Mixes", "`shift`", "`tail`")
	for _, name := range pair.Styles() {
		about := pair.Describe(name)
		table += row(label("pair", name), about.Settings, about.Coefficients,
			when(about.Mixes, "yes"), when(about.Shifts, "yes"), when(about.Tail, "yes"))
	}
	return table
}

// Command armmodel models the NEON kernels beside the Go loops, for want of an Arm processor to time them on.
// It traces each under qemu-aarch64, and gives llvm-mca the instructions that ran. Every load is then a hit in the
// first-level cache, and every branch is predicted. Run it from the repository's root, with Debian's qemu-user,
// libc6-arm64-cross, llvm-19 and lammps-data:
//
//	go run ./tests/armmodel [-only REGEXP]
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// The box is small, since tracing is slow. Its atoms have the same lists as a large one's.
const tracedAtoms = 32

const system = `units %s
lattice fcc %v
region box block 0 2 0 2 0 2
create_box 1 box
create_atoms 1 box
mass 1 1
displace_atoms all random 0.1 0.1 0.1 1
%s
thermo 0
run 2
`

// kernel is one row.
type kernel struct {
	name, input string
	// caller is the function that calls it, and call counts that one's calls from 0.
	// Forces are traced at the first step, where they tally nothing.
	caller string
	call   int
}

var (
	fluid  = fmt.Sprintf(system, "lj", 0.8442, "pair_style lj/cut 2.5\npair_coeff 1 1 1 1")
	table  = fmt.Sprintf(system, "lj", 0.8442, "pair_style morse 2.5\npair_coeff 1 1 1 5.3 1.1225")
	copper = fmt.Sprintf(system, "metal", 3.615,
		"pair_style eam\npair_coeff 1 1 /usr/share/lammps/potentials/Cu_u3.eam\nneighbor 1.0 bin")
	kernels = []kernel{
		{"Lennard-Jones", fluid, "runLists", 1}, {"Table", table, "runLists", 1},
		{"EAM's density", copper, "runLists", 2}, {"EAM's force", copper, "runLists", 3},
		{"List search", fluid, "listBlock", 0},
	}
	processors = []string{"neoverse-v2", "apple-m1"}
)

// listedPairs is an atom's, in both lattices.
const listedPairs = 78

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func output(command *exec.Cmd) string {
	var complaints strings.Builder
	command.Stderr = &complaints
	text, err := command.Output()
	if err != nil {
		log.Fatalf("%v: %v\n%s", command, err, &complaints)
	}
	return string(text)
}

func main() {
	only := flag.String("only", "", "model only the kernels that match")
	flag.Parse()
	scratch := must(os.MkdirTemp("", "mdsync-arm"))
	defer func() { _ = os.RemoveAll(scratch) }()
	p := build(scratch)

	fmt.Println("| Kernel | Precision | Neoverse V2: NEON | Go | Share | Apple: NEON | Go | Share |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for _, k := range kernels {
		for _, precision := range []string{"mixed", "double"} {
			if !regexp.MustCompile(*only).MatchString(k.name) || k.caller == "listBlock" && precision == "double" {
				continue
			}
			neon, plain := p.trace(k, "neon", precision), p.trace(k, "go", precision)
			fmt.Printf("| %s | %s |", k.name, precision)
			for _, processor := range processors {
				ours, theirs := cycles(neon, processor), cycles(plain, processor)
				fmt.Printf(" %.1f | %.1f | %.2f |", ours, theirs, ours/theirs)
			}
			fmt.Println()
		}
	}
}

// cycles returns those for each listed pair.
func cycles(trace, processor string) float64 {
	command := exec.Command("llvm-mca-19", "-mtriple=aarch64", "-mcpu="+processor, "-iterations=1",
		"-all-views=false", "-summary-view")
	command.Stdin = strings.NewReader("there:\n" + trace)
	total := regexp.MustCompile(`Total Cycles: +(\d+)`).FindStringSubmatch(output(command))[1]
	return must(strconv.ParseFloat(total, 64)) / tracedAtoms / listedPairs
}

// program is mdsync for arm64.
type program struct {
	folder string
	code   map[uint64]instruction // by address, for the functions that are traced
	ranges []string
}

type instruction struct {
	function, text string
	first          bool // of its function
}

var (
	traced      = regexp.MustCompile(`cpu/kernel\.|cpu\.\(\*Device\)\.(runLists|listBlock)$`)
	pairKernels = regexp.MustCompile(
		`kernel\.(.*NEON|plainSet|eachBatch|measure|add|lennard|tabul|dens|embed|cubic|split|interval)`)
	searches = regexp.MustCompile(`kernel\.search`)
	branch   = regexp.MustCompile(`^(b(\.\w+|r)?|[ct]bn?z|ret)\b`)
	address  = regexp.MustCompile(`0x[0-9a-f]+ <.*`)
	call     = regexp.MustCompile(`^blr?\s.*`) // llvm-mca would give it 100 cycles
)

func build(folder string) *program {
	p, binary := &program{folder: folder, code: map[uint64]instruction{}}, filepath.Join(folder, "mdsync")
	compile := exec.Command("go", "build", "-o", binary, "./cmd/mdsync")
	compile.Env = append(os.Environ(), "GOARCH=arm64")
	output(compile)
	listing := output(exec.Command("llvm-objdump-19", "-d", "--no-show-raw-insn", binary))
	for function := range strings.SplitSeq(listing, "\n\n") {
		head, body, _ := strings.Cut(function, ">:\n")
		if !traced.MatchString(head) {
			continue
		}
		lines := strings.Split(body, "\n")
		for k, line := range lines {
			at, text, _ := strings.Cut(strings.TrimSpace(line), ":")
			if place, err := strconv.ParseUint(at, 16, 64); err == nil {
				text = call.ReplaceAllString(address.ReplaceAllString(strings.TrimSpace(text), "there"), "b there")
				p.code[place] = instruction{head, text, k == 0}
			}
		}
		p.ranges = append(p.ranges, fmt.Sprintf("0x%s+%d", head[:16], 4*len(lines)))
	}
	return p
}

// trace returns the instructions that a kernel ran in one call.
func (p *program) trace(k kernel, family, precision string) string {
	input, logged := filepath.Join(p.folder, "in.lmp"), filepath.Join(p.folder, "trace")
	must(0, os.WriteFile(input, []byte(k.input), 0o666))
	output(exec.Command("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-d", "exec,nochain",
		"-dfilter", strings.Join(p.ranges, ","), "-D", logged, filepath.Join(p.folder, "mdsync"), "run", input,
		"--device", "cpu", "--threads", "1", "--simd", family, "--precision", precision))
	file := must(os.Open(logged))
	defer func() { _ = file.Close() }()

	wanted := map[string]*regexp.Regexp{"runLists": pairKernels, "listBlock": searches}[k.caller]
	var trace strings.Builder
	calls, entered := -1, false
	for lines := bufio.NewScanner(file); calls <= k.call && lines.Scan(); {
		if !strings.HasPrefix(lines.Text(), "Trace") {
			continue
		}
		start := must(strconv.ParseUint(strings.Split(lines.Text(), "/")[1], 16, 64))
		in := p.code[start]
		calling := strings.HasSuffix(in.function, k.caller)
		if calling && in.first && !entered { // a function that grows its stack starts twice
			calls, entered = calls+1, true
		}
		entered = entered && calling
		if calls == k.call && wanted.MatchString(in.function) {
			trace.WriteString(p.block(start))
		}
	}
	if trace.Len() == 0 {
		log.Fatalf("%s did not run in call %d of %s", k.name, k.call, k.caller)
	}
	return trace.String()
}

// block returns what qemu logs as one: the instructions up to a branch, or to the end of a page.
func (p *program) block(start uint64) (text string) {
	for at := start; ; at += 4 {
		text += p.code[at].text + "\n"
		if branch.MatchString(p.code[at].text) || (at+4)%4096 == 0 {
			return text
		}
	}
}

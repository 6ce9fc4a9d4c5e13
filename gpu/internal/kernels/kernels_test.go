package kernels

import (
	"regexp"
	"strings"
	"testing"
)

func TestVariantsAreDefinedAndNamed(t *testing.T) {
	source := ProgramOf("forcesEAMTallyDouble").Source(OpenCL)
	for _, want := range []string{
		"#define VARIANT EAMTallyDouble\n", "#define WITH_EAM 1\n", "#define WITH_LJ 0\n", "#undef WITH_EAM\n",
	} {
		if !strings.Contains(source, want) {
			t.Errorf("no %q", want)
		}
	}
	if strings.Contains(source, "#include") || strings.Count(source, "} Position;") != 2 { // one for each precision
		t.Error("the headers are not each included once")
	}
}

func TestKernelsHaveTheirOwnNamesAndFitAnyDriver(t *testing.T) {
	const mostArguments = 1024/8 - 30 // OpenCL promises 1,024 bytes, and a macro's list has at most 30
	seen := map[string]bool{}
	for _, p := range Programs() {
		if len(p.Kernels) == 0 {
			t.Errorf("%v has no kernel", p)
		}
		for _, k := range p.Kernels {
			if seen[k.Name] || strings.Count(k.Parameters, ",") > mostArguments {
				t.Errorf("%s comes twice, or has too many arguments", k.Name)
			}
			seen[k.Name] = true
		}
	}
}

func TestOnlyTheBackEndsHeadersNameADriver(t *testing.T) {
	particular := regexp.MustCompile(`__[a-z]+|get_[a-z]+_id|threadIdx|blockIdx|barrier\(`)
	for _, path := range append(glob("source/*.*"), glob("source/styles/*")...) {
		name := strings.TrimPrefix(path, "source/")
		text := strings.ReplaceAll(read(name), "__attribute__", "")
		if word := particular.FindString(text); (word != "") != (name == CUDA.header || name == OpenCL.header) {
			t.Errorf("%s has %q", name, word)
		}
	}
}

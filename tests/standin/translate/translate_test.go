package main

import (
	"fmt"
	"strings"
	"testing"
)

// around puts statements on line 7 and on.
func around(statements string) string {
	return ".visible .entry k(\n.param .u64 k_param_0\n)\n{\n.reg .b32 %r<9>;\n.reg .f32 %f<9>;\n" +
		statements + "\nret;\n}\n"
}

func TestWhatIsNotKnownIsRefused(t *testing.T) {
	for statement, cause := range map[string]string{
		"brev.b32 %r1, %r2;":                   "unknown instruction",
		"add.sat.s32 %r1, %r2, %r3;":           "unknown instruction",
		"add.f32 %f1, %f2, %f3;":               "unknown instruction", // without .rn, ptxas may fuse it
		"add.rz.f32 %f1, %f2, %f3;":            "unknown instruction",
		"add.s16 %r1, %r2, %r3;":               "unknown instruction",
		"add.s32 %r1, %r2;":                    "unknown instruction",
		"atom.global.add.f32 %f1, [%r1], %f2;": "unknown instruction",
		"ld.local.u32 %r1, [%r2];":             "unknown instruction",
		"ld.global.v4.u32 {%r1, %r2}, [%r3];":  "unknown instruction",
		"bar.sync 1;":                          "unknown instruction",
		"mov.u32 %r1, %tid.y;":                 "unknown operand %tid.y",
		"mov.u32 %q1, 0;":                      "unknown register %q1",
		"ld.param.u64 %r1, [other];":           "unknown parameter",
		"bra $nowhere;":                        "unknown label",
		".local .align 8 .b8 depot[16];":       "unknown statement",
		".param .u32 k_param_1":                "unknown statement",
	} {
		_, err := translate(around(statement))
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "line 7: ") || !strings.Contains(text, cause) {
			t.Errorf("%s: got %v, want %s on line 7", statement, err, cause)
		}
	}
}

func TestOnlyRegistersThatOutliveAWaitAreKept(t *testing.T) {
	source, err := translate(around(`mov.u32 %r1, 1;
		mov.u32 %r2, 2;
		$again:
		add.s32 %r3, %r1, %r1;
		bar.sync 0;
		mov.u32 %r2, 3;
		add.s32 %r4, %r2, %r3;
		bra $again;`))
	if want := "struct Kept { b32 _r1; b32 _r3; };"; err != nil || !strings.Contains(source, want) {
		t.Errorf("no %q in:\n%s%v", want, source, err)
	}
}

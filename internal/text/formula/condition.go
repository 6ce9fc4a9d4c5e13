package formula

import (
	"fmt"
	"regexp"

	"github.com/mdsync/mdsync/internal/fault"
)

// wordsCompared matches a comparison of two words, after the sign or space that sets it apart.
var wordsCompared = regexp.MustCompile(`(^|[\s(&|^!])([A-Za-z_][\w./+-]*)\s*([=!]=)\s*([A-Za-z_][\w./+-]*)`)

// Holds evaluates the condition of an if, in which each $ has been replaced.
// It compares numbers, or words for equality.
func Holds(condition string) (holds bool, err error) {
	defer fault.Catch(&err)
	numeric := wordsCompared.ReplaceAllStringFunc(condition, func(match string) string {
		parts := wordsCompared.FindStringSubmatch(match)
		return fmt.Sprint(parts[1], truth((parts[2] == parts[4]) == (parts[3] == "==")))
	})
	refuse := func(word string) error {
		return fmt.Errorf("%.40q is not a number, and words can only be tested for equality with words", word)
	}
	compiled := Scope{
		Variable: func(name string) Variable { fault.Raise(refuse("v_" + name)); return Variable{} },
	}.Compile(numeric)
	if len(compiled.Keywords) > 0 {
		return false, refuse(compiled.Keywords[0])
	}
	value, err := compiled.Eval(nil)
	return value != 0, err
}

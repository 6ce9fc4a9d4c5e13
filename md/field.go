package md

import "strings"

// Field is a per-atom array, or several of them joined with |.
type Field uint32

// The fields that an observer can ask for.
const (
	ID      Field = 1 << iota // unique and positive
	Type                      // counted from 1
	Mask                      // one bit for each group that the atom is in
	Image                     // times the atom has crossed each periodic face
	X                         // position
	V                         // velocity
	F                         // force
	Energy                    // potential energy
	Payload                   // inert bytes that stand in for a richer atom style
)

// The names after payload are those of mdsync's own fields.
var fieldNames = [...]string{
	"id", "type", "mask", "image", "x", "v", "f", "pe", "payload", "embedding", "virial", "columns", "computed",
	"packed", "stack",
}

// String returns the fields' names, separated by spaces.
func (f Field) String() string {
	var names []string
	for bit, name := range fieldNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

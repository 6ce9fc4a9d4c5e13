package kerneltest

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/mdsync/mdsync/internal/engine/atom"
	"github.com/mdsync/mdsync/internal/engine/peratom"
)

var masses, byType = peratom.Table{0, 1, 2.5, 0.7}, peratom.Table{0, 0.3, -1.1, 2}

// undefined marks what a new stack holds where the method does not write.
const undefined = -0x1.2345p999

// method is a kernel as it is written, with random constants, and the call that should do the same.
type method struct {
	receiver reflect.Value
	kinds    []string
	columns  []int // each parameter's place among an atom's kept values
	call     peratom.Call
}

// number is often a small whole one, so that tests for equality go both ways.
func number(random *rand.Rand) float64 {
	if random.IntN(4) == 0 {
		return float64(random.IntN(4) - 1)
	}
	return 2 * random.NormFloat64()
}

func newMethod(receiver reflect.Type, kinds []string, kernel *peratom.Kernel, random *rand.Rand) *method {
	m := &method{receiver: reflect.New(receiver).Elem(), kinds: kinds, columns: make([]int, len(kinds))}
	m.call = peratom.Call{Kernel: kernel, Group: 1 << random.IntN(2), Radius: radius}
	m.call.Marked = kernel.Bounded && random.IntN(2) == 0
	m.fill(m.receiver, random)
	column := random.IntN(3)
	for k, kind := range kinds {
		switch kind {
		case "PerAtomState", "PerAtomScalar":
			m.columns[k], m.call.Constants = column, append(m.call.Constants, uint64(column))
			column += 3
		case "Mass":
			m.call.Tables = append(m.call.Tables, &masses)
		case "ByType":
			m.call.Tables = append(m.call.Tables, &byType)
		case "Histogram", "BinSums":
			m.call.Bins = bins
		}
	}
	return m
}

// fill gives each scalar of the receiver a value, and lists it for the call.
func (m *method) fill(value reflect.Value, random *rand.Rand) {
	value = reflect.NewAt(value.Type(), value.Addr().UnsafePointer()).Elem() // its fields are not exported
	var word uint64
	switch value.Kind() {
	case reflect.Struct:
		for k := range value.NumField() {
			m.fill(value.Field(k), random)
		}
		return
	case reflect.Array:
		for k := range value.Len() {
			m.fill(value.Index(k), random)
		}
		return
	case reflect.Float64:
		value.SetFloat(number(random))
		if m.call.Counts { // a negative width would make a negative bin
			value.SetFloat(math.Abs(value.Float()))
		}
		word = math.Float64bits(value.Float())
	case reflect.Bool:
		word = random.Uint64N(2)
		value.SetBool(word != 0)
	case reflect.Uint64:
		word = random.Uint64()
		value.SetUint(word)
	default: // mostly an axis or a type, and at times the code of an operation
		word = random.Uint64N([]uint64{4, 4, 17}[random.IntN(3)])
		if m.call.Counts { // there is at least one bin
			word = max(word, 1)
		}
		value.SetInt(int64(word))
	}
	m.call.Constants = append(m.call.Constants, word)
}

// run calls the method for each atom of the group, on a copy of the atoms.
func (m *method) run(before atom.Arrays) outcome {
	var after atom.Arrays
	for index := range before {
		after[index] = slices.Clone(before[index])
	}
	function, kernel := m.receiver.MethodByName("Atom"), m.call.Kernel
	if kernel.Out&atom.Result != 0 {
		clear(after.Result())
	}
	if kernel.Out&atom.Stack != 0 {
		values := atom.View[float64](after.Get(atom.Stack))
		for k := range values {
			values[k] = undefined
		}
	}
	near := peratom.NewNear(&before, atoms, radius, slices.Repeat([]float64{radius * radius}, (types+1)*(types+1)))
	histogram := make([]uint64, m.call.Partials(0))
	var partials []float64
	for tile := range peratom.Tiles(atoms) {
		totals := idleTotals(kernel, 0)
		for i := tile * peratom.TileAtoms; i < min((tile+1)*peratom.TileAtoms, atoms); i++ {
			if after.Mask()[i]&m.call.Group != 0 {
				function.Call(m.arguments(function.Type(), &after, i, near, histogram, totals))
			}
		}
		partials = append(partials, totals...)
	}
	if kernel.Totals() > 0 {
		return outcome{after, kernel.Fold(partials, nil)}
	}
	if kernel.Counts {
		return outcome{after, kernel.Fold(atom.View[float64](atom.Bytes(histogram)), nil)}
	}
	return outcome{atoms: after}
}

func (m *method) arguments(
	signature reflect.Type, a *atom.Arrays, i int, near *peratom.Near, histogram []uint64, totals []float64,
) (arguments []reflect.Value) {
	rest := map[string][]float64{"Sum": totals, "Max": totals[m.call.Sums:]}
	for k, kind := range m.kinds {
		wanted := signature.In(k)
		var place any
		if rest[kind] != nil {
			place, rest[kind] = &rest[kind][0], rest[kind][wanted.Elem().Size()/8:]
		} else {
			place = map[string]any{
				"ID": &a.ID()[i], "Type": &a.Type()[i], "Image": &a.Image()[i], "Energy": &a.Energy()[i],
				"Virial": &a.Virial()[i], "Position": &a.X()[i], "Velocity": &a.V()[i], "Force": &a.F()[i],
				"Result": &a.Result()[i], "Operand": &a.Result()[i], "Stack": &a.Stack()[i], "NewStack": &a.Stack()[i],
				"Mass": &masses[a.Type()[i]], "ByType": &byType[a.Type()[i]],
				"Within":        new(!m.call.Marked || a.Result()[i] != 0),
				"PerAtomState":  &a.PerAtomState()[i*stateWidth+m.columns[k]],
				"PerAtomScalar": &a.PerAtomState()[i*stateWidth+m.columns[k]],
				"Neighbors":     new(near.Around(i)), "Slots": &near.X, "Histogram": &histogram, "BinSums": &histogram,
			}[kind]
		}
		address := reflect.ValueOf(place).UnsafePointer()
		if wanted.Kind() == reflect.Pointer {
			arguments = append(arguments, reflect.NewAt(wanted.Elem(), address))
		} else {
			arguments = append(arguments, reflect.NewAt(wanted, address).Elem())
		}
	}
	return arguments
}

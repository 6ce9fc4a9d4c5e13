package gpu

// Side is the host or the device.
type Side int

const (
	Host Side = iota
	Device
)

// Validity holds, for each side, the set of arrays whose copy there is valid.
// The tracker keeps one for mdsync's fields, and mdsync advise one for LAMMPS's arrays.
type Validity[Set ~uint32] [2]Set

// Acquire is the one rule of dirty bits. It notes that one side is about to read and to write some arrays, and
// returns those that must first be copied from the other side. A write makes the other side's copy stale.
func (v *Validity[Set]) Acquire(side Side, reads, writes Set) (stale Set) {
	here, there := &v[side], &v[1-side]
	stale = reads & *there &^ *here
	*here |= reads | writes
	*there &^= writes
	return stale
}

// Invalidate makes some arrays valid on neither side.
func (v *Validity[Set]) Invalidate(arrays Set) {
	v[Host], v[Device] = v[Host]&^arrays, v[Device]&^arrays
}

// Computed returns the arrays that are valid on either side.
func (v Validity[Set]) Computed() Set { return v[Host] | v[Device] }

package md

// Units holds the conversion factors of one of LAMMPS's unit styles.
type Units struct {
	Name       string  // lj, metal or real
	Boltzmann  float64 // energy per unit of temperature
	ToEnergy   float64 // from mass·velocity²
	ToPressure float64 // from energy per volume
	ToDensity  float64 // from mass per volume
}

package lammps

import (
	"strings"

	"github.com/mdsync/mdsync/internal/engine/potential"
	"github.com/mdsync/mdsync/internal/style/kokkos"
	"github.com/mdsync/mdsync/internal/text/words"
)

type phase int

const (
	anyTime phase = iota // or the command checks for itself, after its own words
	beforeBox
	afterBox
)

type command struct {
	phase   phase
	execute func(*script, *words.List)
}

var commands map[string]command

// Filled in init, since include refers back to the table.
func init() {
	commands = map[string]command{
		"units":          {beforeBox, (*script).units},
		"dimension":      {beforeBox, (*script).dimension},
		"boundary":       {anyTime, (*script).boundary},
		"atom_style":     {beforeBox, (*script).atomStyle},
		"atom_modify":    {anyTime, (*script).atomModify},
		"newton":         {anyTime, (*script).newton},
		"processors":     {beforeBox, (*script).processors},
		"package":        {anyTime, (*script).accelerator},
		"suffix":         {anyTime, (*script).accelerator},
		"lattice":        {anyTime, (*script).setLattice},
		"region":         {anyTime, (*script).region},
		"create_box":     {beforeBox, (*script).createBox},
		"read_data":      {beforeBox, (*script).readData},
		"create_atoms":   {anyTime, (*script).createAtoms},
		"replicate":      {afterBox, (*script).replicate},
		"change_box":     {afterBox, (*script).changeBox},
		"delete_atoms":   {afterBox, (*script).deleteAtoms},
		"displace_atoms": {afterBox, (*script).displaceAtoms},
		"minimize":       {anyTime, (*script).minimize},
		"min_style":      {anyTime, (*script).minStyle},
		"min_modify":     {anyTime, (*script).minModify},
		"restart":        {anyTime, (*script).restart},
		"write_restart":  {afterBox, (*script).writeRestart},
		"read_restart":   {beforeBox, (*script).readRestart},
		"mass":           {afterBox, (*script).mass},
		"set":            {anyTime, (*script).set},
		"group":          {anyTime, (*script).group},
		"labelmap":       {afterBox, (*script).labelmap},
		"velocity":       {anyTime, (*script).velocity},
		"pair_style":     {anyTime, (*script).pairStyle},
		"pair_coeff":     {afterBox, (*script).pairCoeff},
		"pair_modify":    {anyTime, (*script).pairModify},
		"balance":        {afterBox, (*script).balance},
		"neighbor":       {anyTime, (*script).neighbor},
		"neigh_modify":   {anyTime, (*script).neighModify},
		"fix":            {anyTime, (*script).fix},
		"unfix":          {anyTime, (*script).unfix},
		"fix_modify":     {anyTime, (*script).fixModify},
		"compute":        {anyTime, (*script).compute},
		"uncompute":      {anyTime, (*script).uncompute},
		"timestep":       {anyTime, (*script).setTimestep},
		"reset_timestep": {anyTime, (*script).resetTimestep},
		"run":            {anyTime, (*script).run},
		"run_style":      {anyTime, (*script).runStyle},
		"thermo":         {anyTime, (*script).thermo},
		"thermo_style":   {anyTime, (*script).thermoStyle},
		"thermo_modify":  {anyTime, (*script).thermoModify},
		"dump":           {anyTime, (*script).dump},
		"dump_modify":    {anyTime, (*script).dumpModify},
		"undump":         {anyTime, (*script).undump},
		"write_dump":     {afterBox, (*script).writeDump},
		"write_data":     {afterBox, (*script).writeData},
		"variable":       {anyTime, (*script).setVariable},
		"include":        {anyTime, (*script).include},
		"if":             {anyTime, (*script).branch},
		"label":          {anyTime, (*script).label},
		"jump":           {anyTime, (*script).jump},
		"next":           {anyTime, (*script).advance},
		"clear":          {anyTime, (*script).clear},
		"quit":           {anyTime, (*script).quit},
		"comm_modify":    {anyTime, (*script).commModify},
		"print":          {anyTime, (*script).print},
		"log":            {anyTime, (*script).log},
		"box":            {anyTime, (*script).box},
		"read_dump":      {afterBox, (*script).readDump},
		"timer":          {anyTime, (*script).timer},
		"info":           {anyTime, (*script).info},
		"echo":           {anyTime, (*script).echo},
	}
}

// misspelt reports whether a line names a fix or compute that LAMMPS does not have either.
func misspelt(line string) bool {
	given := strings.Fields(line)
	if len(given) < 4 || given[0] != "fix" && given[0] != "compute" || strings.Contains(given[3], "$") {
		return false
	}
	_, known := kokkos.Lookup(given[0], potential.WithoutSuffix(given[3]))
	return !known
}
